// Turns the waits of one queue for another into links between GPU operations, and tells each
// operation which other it had to wait for.
#pragma once

#include <functional>
#include <optional>

#include "base/spill_sort.hpp"
#include "model/events.hpp"

namespace skein::timeline {

// The steps are taken in the order in which they stand here.
class QueueWaits {
 public:
  void add(const QueueWait& wait);
  [[nodiscard]] bool has_waits() const { return waits_ > 0; }
  // Each operation with its launch, if there are waits.
  void add(const GpuOp& op);
  // A link leads from the last work before the awaited point to the first work after the wait.
  void find_links(const std::function<void(const Link&)>& receive);

  // Any link between two operations, with its anchors, whether it was found here or stored.
  void note(const Link& link);
  // For each operation, in order of start.
  void complete(GpuOp& op);

 private:
  // One end of a link, at the operation that has it.
  struct End {
    EventId op;
    EventId awaited;  // 0 at the link's beginning
    Nanos awaited_end;
  };

  SpillSort calls_{size_t{4} << 20};  // by their time on the host
  uint64_t waits_ = 0;
  SpillSort ends_{size_t{2} << 20};  // by the start of their operation
  std::optional<SpillSort::Reader> next_end_;
  bool has_next_end_ = false;
  Nanos reached_ = -time_limit;
  std::vector<End> ends_here_;  // of the operations that start at `reached_`
};

}  // namespace skein::timeline
