// Counts the events of a few names in a trace that is being recorded. The counts pass from one
// snapshot to the next, so that each reads only the events that it has added.
#pragma once

#include <map>
#include <mutex>

#include "view/chapters/lengths.hpp"

namespace skein::view {

// For any number of threads.
class Census {
 public:
  Lengths lengths_of(const LaneFile& file, EventKind kind, std::string_view name);
  // How many of that name start before that time.
  uint64_t count_before(const LaneFile& file, EventKind kind, std::string_view name, Nanos time);

 private:
  // Of the events that start before a time.
  struct Count {
    std::mutex mutex;
    Lengths lengths;
    std::vector<Found> reached;  // the last that has been counted in each lane
  };
  using Key = std::tuple<EventKind, std::string, Nanos>;

  Lengths count(const LaneFile& file, const Key& key);
  std::shared_ptr<Count> count_for(const Key& key);

  std::mutex mutex_;
  std::vector<std::pair<Key, std::shared_ptr<Count>>> counts_;  // the last was used last
};

}  // namespace skein::view
