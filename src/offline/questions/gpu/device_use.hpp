// How long each device was busy, and how long it is known to have been idle.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "model/catalog.hpp"
#include "model/events.hpp"
#include "model/time_range.hpp"

namespace skein::questions {

// From the start of its first operation to the end of its last, a device is in one of three states.
struct DeviceRow {
  std::string name;
  std::string api;
  uint64_t operations = 0;
  Nanos busy = 0;     // at least one operation runs
  Nanos idle = 0;     // none does
  Nanos unknown = 0;  // none is in the trace, but the trace has a gap
  Nanos clock_error = 0;
  // These three make up `busy`. Each has only the time that those before it lack.
  Nanos compute = 0;
  Nanos communication = 0;
  Nanos copies = 0;
  Nanos overlap = 0;  // compute and communication both run

  [[nodiscard]] Nanos span() const { return busy + idle + unknown; }
};

class DeviceUse {
 public:
  // All gaps come first, and then the operations in order of start.
  void add(const Gap& gap);
  // The time just before an operation in which nothing ran. `idle` is the part that is known.
  struct Pause {
    Nanos start = 0;
    Nanos idle = 0;
  };
  Pause add(Key device, const GpuOp& op);
  // Takes back so much of its idle time, as unknown.
  void doubt(Key device, Nanos time);

  [[nodiscard]] std::vector<DeviceRow> rows(const Catalog& catalog) const;

 private:
  struct Use {
    DeviceRow row;
    Nanos busy_until = 0;
    size_t next_gap = 0;
    Nanos split_until = 0;
    std::array<Nanos, 3> until{};  // compute, communication and copies

    void split_up_to(Nanos time);
  };

  void merge_gaps();
  Nanos time_in_gaps(Use& use, TimeRange range) const;

  std::vector<TimeRange> gaps_;
  std::map<Key, Use> devices_;
};

}  // namespace skein::questions
