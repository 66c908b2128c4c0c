// Finds the request that a batch's member stands for, by its id or by its caller's id.
#pragma once

#include "base/records.hpp"
#include "base/spill_sort.hpp"
#include "model/requests.hpp"
#include "model/time_range.hpp"

namespace skein::timeline {

class Roster {
 public:
  // What batches need to know of a request.
  struct Entry {
    EventId id = 0;  // 0 if the request is not in the trace
    Key thread = 0;
    uint64_t number = 0;
    Nanos end = 0;
    bool generates = false;
    uint64_t prompt_tokens = 0;
    Nanos first_token = 0;
    TimeRange preempted;
  };

  void add(const Request& request);

  // Gives the member the id and number of its request, and tells what the batch does for it.
  // Nothing can be added afterwards. The entry lasts until the next call.
  const Entry& identify(BatchMember& member, Nanos batch_start);

 private:
  // A caller may use an id again, so each use holds for a time.
  struct Name {
    uint64_t caller = 0;
    Nanos from = 0;
    Nanos until = 0;
    EventId id = 0;
  };

  void close();
  EventId id_named(uint64_t caller, Nanos time);
  const Entry& entry_of(EventId id);

  SpillSort new_entries_{size_t{2} << 20};
  SpillSort new_names_{size_t{2} << 20};
  Records<Entry> entries_{64};  // by id
  Records<Name> names_{64};     // by caller and time
  // The requests in flight are asked for at every step. Each has one place, by its hash.
  std::vector<Entry> recent_entries_;
  std::vector<Name> recent_names_;
};

}  // namespace skein::timeline
