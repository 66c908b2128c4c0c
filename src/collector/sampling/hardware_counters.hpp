// The processor's own counts for one thread, in user mode.
#pragma once

#include <linux/perf_event.h>

#include "base/file.hpp"
#include "collector/sampling/harvest.hpp"

namespace skein::collector {

class HardwareCounters {
 public:
  struct Kinds {
    uint32_t type = PERF_TYPE_HARDWARE;
    HardwareCounts configs = {PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS,
                              PERF_COUNT_HW_CACHE_MISSES};
  };

  HardwareCounters() = default;
  // A counter that the machine lacks, or the kernel refuses, stays at zero.
  HardwareCounters(int64_t tid, const Kinds& kinds);

  [[nodiscard]] bool are_open() const { return events_[0].is_open(); }
  // Since the last call. They can be read after the thread has ended.
  HardwareCounts take();

 private:
  std::array<File, 3> events_;
  HardwareCounts taken_{};
};

}  // namespace skein::collector
