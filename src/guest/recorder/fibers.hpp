// Gives each fiber a track of its own, on whichever thread it runs.
#pragma once

#include <cstdint>

namespace skein::recorder {

// Far above the kernel's, so that no sample or wait is taken for a fiber's.
constexpr int32_t tid_of_fiber(uint32_t producer) {
  constexpr uint32_t first = 1'000'000'000;
  return static_cast<int32_t>(first + producer % first);
}

// For its scope, a thread that runs a fiber records on its own track.
class OutsideFiber {
 public:
  OutsideFiber();
  OutsideFiber(const OutsideFiber&) = delete;
  OutsideFiber& operator=(const OutsideFiber&) = delete;
  ~OutsideFiber();

 private:
  bool has_traded_;
};

}  // namespace skein::recorder
