#include "base/process_times.hpp"

#include <unistd.h>

#include "base/proc_files.hpp"

namespace skein {

constexpr int64_t nanos_per_second = 1'000'000'000;

std::optional<int64_t> time_on(clockid_t clock) {
  timespec now{};
  if (clock_gettime(clock, &now) != 0) return std::nullopt;
  return now.tv_sec * nanos_per_second + now.tv_nsec;
}

int64_t nanos_of_ticks(uint64_t ticks) {
  return static_cast<int64_t>(ticks) * (nanos_per_second / sysconf(_SC_CLK_TCK));
}

uint64_t start_ticks_of(int64_t pid) {
  return ProcStat::of_process(pid).number(ProcStat::Field::start_ticks).value_or(0);
}

}  // namespace skein
