// How long each device was busy, and how long it is known to have been idle.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/catalog.hpp"
#include "model/events.hpp"
#include "model/time_range.hpp"

namespace skein::analysis {

// From the start of its first operation to the end of its last, a device is in one of three states.
struct DeviceRow {
  std::string name;
  std::string api;
  uint64_t operations = 0;
  Nanos busy = 0;     // at least one operation runs
  Nanos idle = 0;     // none does
  Nanos unknown = 0;  // none is in the trace, but the trace has a gap
  Nanos clock_error = 0;

  [[nodiscard]] Nanos span() const { return busy + idle + unknown; }
};

class DeviceUse {
 public:
  // All gaps come first, and then the operations in order of start.
  void add(const Gap& gap);
  void add(Key device, const GpuOp& op);

  [[nodiscard]] std::vector<DeviceRow> rows(const Catalog& catalog) const;

 private:
  struct Use {
    DeviceRow row;
    Nanos busy_until = 0;
    size_t next_gap = 0;
  };

  void merge_gaps();
  Nanos time_in_gaps(Use& use, TimeRange range) const;

  std::vector<TimeRange> gaps_;
  std::map<Key, Use> devices_;
};

}  // namespace skein::analysis
