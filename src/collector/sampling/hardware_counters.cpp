#include "collector/sampling/hardware_counters.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include "collector/sampling/thread_files.hpp"

namespace skein::collector {

HardwareCounters::HardwareCounters(int64_t tid, const Kinds& kinds) {
  for (size_t i = 0; i < events_.size(); ++i) {
    perf_event_attr wanted{};
    wanted.size = sizeof wanted;
    wanted.type = kinds.type;
    wanted.config = kinds.configs.at(i);
    wanted.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    wanted.exclude_kernel = wanted.exclude_hv = 1;
    File event(static_cast<int>(syscall(SYS_perf_event_open, &wanted, static_cast<pid_t>(tid), -1,
                                        -1, PERF_FLAG_FD_CLOEXEC)),
               "a perf event");
    if (!event.is_open() || !may_keep(event)) return;
    events_.at(i) = std::move(event);
  }
}

HardwareCounts HardwareCounters::take() {
  HardwareCounts counts{};
  for (size_t i = 0; i < events_.size() && events_.at(i).is_open(); ++i) {
    struct {
      uint64_t value;
      uint64_t enabled;
      uint64_t running;
    } reading{};
    if (read(events_.at(i).descriptor(), &reading, sizeof reading) <= 0 || reading.running == 0)
      continue;
    // Where counters are scarce, the kernel lets them take turns.
    const auto whole = static_cast<uint64_t>(static_cast<long double>(reading.value) *
                                             reading.enabled / reading.running);
    counts.at(i) = whole - std::min(whole, taken_.at(i));
    taken_.at(i) += counts.at(i);
  }
  return counts;
}

}  // namespace skein::collector
