// Takes the single steps and stretches that a report only adds up, so that a viewer can draw them.
#pragma once

#include <string_view>

#include "model/time_range.hpp"

namespace skein::questions {

// Its functions are called in any order of time. This one ignores them.
class Trail {
 public:
  struct Runner {
    Key process = 0;
    int64_t tid = 0;
    Key queue = 0;  // in place of those two
  };

  virtual ~Trail() = default;

  // One step of a series that no frame marks divide. The report may yet drop that series.
  virtual void add_step(std::string_view /*series*/, Runner /*thread*/, TimeRange /*time*/) {}
  virtual void add_to_path(Runner /*runner*/, TimeRange /*time*/) {}
  // By the rules that follow waits, that thread's wait at that time was for the other.
  virtual void add_waker(int64_t /*waiter_tid*/, Nanos /*time*/, int64_t /*waker_tid*/) {}

  static Trail& none() {
    static Trail ignored;
    return ignored;
  }
};

}  // namespace skein::questions
