// Small traces written out by hand, or drawn from a seed, as a source would give them.
#pragma once

#include <array>
#include <deque>
#include <string>
#include <vector>

#include "model/stream.hpp"
#include "support/trace.hpp"

namespace skein::test {

// One process (pid 10), with threads and queues that are keyed 1 and 2 and one device. Events are
// given in order of time for each thread; the trace starts at 0.
class Sketch {
 public:
  Sketch();

  EventId begin(Nanos time, std::string_view name, Key thread = 1);
  void end(Nanos time, Key thread = 1);
  EventId zone(Nanos start, Nanos end, std::string_view name, Key thread = 1);
  EventId mark(Nanos time, std::string_view name, Key thread = 1);
  void kernel(Nanos start, Nanos end, std::string_view name, EventId launch = 0, Key queue = 1);

  // For any other event. next_parcel() starts another, as the collector does.
  Parcel& parcel() { return parcels_.back(); }
  EventId new_id() { return ++last_id_; }
  void next_parcel();

  // As a .skein file. Zones that are still open lack their ends.
  std::string stored();
  void save(const std::string& path);
  Trace load(const timeline::Selection& selection = {});

  TraceInfo info;
  Properties properties;   // of the process
  int64_t first_tid = 11;  // that of the thread with the key 1

 private:
  struct Lane {
    std::vector<Zone> run;
    std::vector<size_t> open;
    Nanos time = 0;
  };

  std::deque<Parcel> parcels_;
  std::array<Lane, 2> lanes_;
  EventId last_id_ = 0;
};

// Several parcels with every kind of event, ties in time, and zones that span parcels.
Sketch random_sketch(uint32_t seed);

// A line for each event with all that it holds, sorted. Ids and keys are left out on request.
std::vector<std::string> event_lines(const Trace& trace, bool with_ids = true);

}  // namespace skein::test
