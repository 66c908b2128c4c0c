// How many bytes are live over time, from changes that come in any order.
#pragma once

#include <functional>
#include <vector>

#include "base/spill_sort.hpp"
#include "timeline/window.hpp"

namespace skein::timeline {

// An account is one pool of one process. They are numbered from 0.
class Levels {
 public:
  // A time, and a number that orders the calls of that time.
  using Moment = SortKey;

  struct Level {
    Moment since;
    uint64_t bytes = 0;
  };

  void change(uint32_t account, Moment moment, int64_t bytes);

  // Returns the peak of each account. It passes on enough levels to draw the window with: for each
  // thousandth of it, the highest and the last.
  using Receiver = std::function<void(uint32_t account, Nanos time, uint64_t bytes)>;
  std::vector<Level> drain(Window window, const Receiver& receive);

 private:
  SpillSort changes_;
  uint32_t accounts_ = 0;
};

}  // namespace skein::timeline
