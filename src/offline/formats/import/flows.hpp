// Turns the points that share a flow's id into arrows between events.
#pragma once

#include "base/spill_sort.hpp"
#include "model/events.hpp"
#include "model/findings.hpp"

namespace skein {

enum class FlowRole : uint8_t {
  start,
  step,  // also starts a flow that is not under way
  end,   // a start may have several
  last,  // an end after which the id is free
};

struct FlowPoint {
  uint64_t flow = 0;
  Nanos time = 0;
  FlowRole role = FlowRole::start;
};

struct FlowTarget {
  EventId id = 0;  // 0 if the point touches no event
  bool is_gpu_op = false;
};

enum class FlowBinding : uint8_t { enclosing, next };

class Flows {
 public:
  void add(const FlowPoint& point, FlowTarget target);
  // Counts the points that gave no arrow.
  void drain(Findings& findings,
             const std::function<void(FlowTarget from, FlowTarget to)>& receive);

 private:
  SpillSort points_;
};

}  // namespace skein
