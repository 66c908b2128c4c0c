// What a file says of its tracks. It may do so after their events, so all of it is read first.
#pragma once

#include <unordered_map>

#include "formats/import/tracks.hpp"

namespace skein::perfetto {

class Descriptors {
 public:
  struct Track {
    std::string name;
    uint64_t parent = 0;
    std::optional<int64_t> pid;
    std::optional<int64_t> tid;
    // Of a counter.
    int64_t unit = 1;
    bool is_incremental = false;

    // Filled in by find(): the row of its thread, or else one of its own.
    Key row = 0;
  };

  // Each machine numbers its own tracks and processes. `host` is 0 for the one that recorded.
  Descriptors(Tracks& rows, Key host) : rows_(rows), host_(host) {}

  [[nodiscard]] Key host() const { return host_; }

  void add_track(std::string_view descriptor);
  // These are also packets of their own. The second returns the thread's row.
  Key add_process(std::string_view descriptor);
  Key add_thread(std::string_view descriptor);
  // For those that no descriptor names.
  void suggest_process_name(int64_t pid, std::string_view name);
  void suggest_thread_name(int64_t pid, int64_t tid, std::string_view name);
  Key row_of(int64_t pid, int64_t tid);

  const Track& find(uint64_t uuid);

 private:
  Key group_of(int64_t pid);

  Tracks& rows_;
  Key host_;
  std::unordered_map<uint64_t, Track> tracks_;
};

}  // namespace skein::perfetto
