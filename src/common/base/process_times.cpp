#include "base/process_times.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "base/numbers.hpp"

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
  return parse_number<uint64_t>(stat_field_of(pid, 22)).value_or(0);
}

// The file is "PID (NAME) STATE PARENT ...", where the name may hold anything.
std::string stat_field_of(int64_t pid, int number) {
  std::ostringstream text;
  text << std::ifstream(fmt::format("/proc/{}/stat", pid)).rdbuf();
  const std::string status = text.str();
  std::istringstream fields(status.substr(status.rfind(')') + 1));
  std::string field;
  for (int at = 2; at < number; ++at) {
    if (!(fields >> field)) return "";
  }
  return field;
}

}  // namespace skein
