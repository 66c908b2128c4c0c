// Turns one stack of debug labels on one queue into ranges.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "recorder/source.hpp"

namespace skein::vulkan {

// It is told what ran, in order. A label may span submissions. One that took no timestamps reaches
// from the start of the first operation inside it to the end of the last.
class Labels {
 public:
  struct Edge {
    std::optional<int64_t> time_ns;
    bool is_coarse = false;  // the time is that of the edge of the whole pass
  };

  explicit Labels(const source::Queue& queue) : queue_(queue) {}

  void begin(std::string name, Edge edge, skein_id launch);
  // An empty label lies at `earliest_ns`, or after the work before it.
  void end(Edge edge, int64_t earliest_ns);
  void note_work(int64_t start_ns, int64_t end_ns, skein_id launch);
  // No further end will come.
  void abandon();

 private:
  struct Open {
    std::string name;
    Edge start;
    skein_id launch;
  };

  void report(const Open& label, int64_t end_ns, bool is_coarse, bool unfinished) const;
  void abandon_outermost();

  const source::Queue& queue_;
  std::deque<Open> open_;
  uint64_t abandoned_ = 0;  // their ends may yet come
  int64_t latest_ns_ = 0;
};

}  // namespace skein::vulkan
