// The threads that a trace knows only from samples and waits, as are all of an unmodified
// program's.
#pragma once

#include <map>
#include <set>

#include "model/stream.hpp"

namespace skein::tables {

class SampledThreads {
 public:
  void leave_out(const Thread& described) { described_.emplace(described.process, described.tid); }
  void note(const Parcel& parcel);

  // Each lasts from its first sight to its last, and has the name that it had then.
  [[nodiscard]] std::vector<Thread> rows() const;

 private:
  using Id = std::pair<Key, int64_t>;  // of the process and the thread

  struct Seen {
    std::string name;
    TimeRange time;
  };

  void see(const auto& event, TimeRange time);

  std::set<Id> described_;
  std::map<Id, Seen> seen_;
};

}  // namespace skein::tables
