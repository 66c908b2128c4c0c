// An NVML with one GPU, which heat slows to half its clock after the first reading. It has no
// sensor for power.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <string_view>

namespace {

constexpr int invalid_argument = 2;
constexpr int not_supported = 3;
std::atomic<int> readings = 0;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names
extern "C" {

int readings_so_far() {
  return readings;
}

// The real one may run a helper that makes the device's nodes.
int nvmlInit_v2() {
  const pid_t helper = fork();
  if (helper == 0) _exit(0);
  waitpid(helper, nullptr, 0);
  return 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, void** device) {
  *device = &readings;
  return std::string_view(uuid) == "GPU-1a000000-0000-0000-0000-000000000000" ? 0
                                                                              : invalid_argument;
}

int nvmlDeviceGetClockInfo(void* /*device*/, int clock, unsigned* mhz) {
  *mhz = 2619;
  if (clock == 1) *mhz = readings == 0 ? 1980 : 990;
  return 0;
}

int nvmlDeviceGetPowerUsage(void* /*device*/, unsigned* /*milliwatts*/) {
  return not_supported;
}

int nvmlDeviceGetTemperature(void* /*device*/, int /*sensor*/, unsigned* celsius) {
  *celsius = 91;
  return 0;
}

// The struct has five words, and begins with its size and version.
int nvmlDeviceGetMemoryInfo_v2(void* /*device*/, void* memory) {
  if (*static_cast<uint32_t*>(memory) != (40 | 2 << 24)) return invalid_argument;
  static_cast<uint64_t*>(memory)[4] = 4096;
  return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*device*/, uint64_t* reasons) {
  *reasons = readings++ == 0 ? 0 : 0x20;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
