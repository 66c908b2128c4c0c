#include "capture/cuda/monitor.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <utility>

#include "capture/clock/host_clock.hpp"
#include "capture/common/guard.hpp"
#include "capture/common/libraries.hpp"
#include "live/gpu_counters.hpp"
#include "recorder/source.hpp"

namespace skein::cuda {
namespace {

// NVML_CLOCK_SM and NVML_CLOCK_MEM.
constexpr int sm_clock = 1;
constexpr int memory_clock = 2;
// nvmlClocksEventReason*: each has one bit for the driver's slowdown, and one for the hardware's.
constexpr uint64_t for_power = 0x04 | 0x80;
constexpr uint64_t for_heat = 0x20 | 0x40;

// As in "GPU-1a2b3c4d-0000-0000-0000-000000000000".
std::string text_of(const Monitor::Uuid& uuid) {
  std::string text = "GPU";
  for (size_t i = 0; i < uuid.size(); ++i) {
    if (i == 0 || (i >= 4 && i <= 10 && i % 2 == 0)) text += '-';
    std::array<char, 3> digits{};
    std::snprintf(digits.data(), digits.size(), "%02x", static_cast<uint8_t>(uuid[i]));
    text += digits.data();
  }
  return text;
}

}  // namespace

void Monitor::watch(const Uuid& uuid, const std::string& name) {
  {
    const std::scoped_lock lock(mutex_);
    newcomers_.push_back({text_of(uuid), name});
  }
  ticker_.wake();
}

// A container may have been given CUDA without NVML. Nothing else depends on it.
bool Monitor::open() {
  void* library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return false;
  // Exit handlers run from the last, so this follows each step in which NVML may add its own.
  static Monitor* const monitor = this;
  const auto hold_at_exit = [] { return std::atexit([] { monitor->hold(); }) == 0; };
  capture::Lookup find(library);
  find(nvml_.start, "nvmlInit_v2");
  find(nvml_.find, "nvmlDeviceGetHandleByUUID");
  find(nvml_.clock, "nvmlDeviceGetClockInfo");
  find(nvml_.power, "nvmlDeviceGetPowerUsage");
  find(nvml_.temperature, "nvmlDeviceGetTemperature");
  find(nvml_.memory, "nvmlDeviceGetMemoryInfo_v2");
  find(nvml_.reasons, "nvmlDeviceGetCurrentClocksThrottleReasons");
  return find.missing() == nullptr && hold_at_exit() && nvml_.start() == 0 && hold_at_exit();
}

// Each side says what it is about to do before it looks at the other, so one of them sees that.
void Monitor::hold() {
  ++holds_;
  for (int waited_ms = 0; is_in_nvml_ && waited_ms < 250; ++waited_ms)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

bool Monitor::tick() {
  is_in_nvml_ = true;
  if (holds_ == 0) capture::guarded([&] { read_all(); });
  is_in_nvml_ = false;
  return is_open_ || !has_tried_;
}

void Monitor::read_all() {
  // A reading may hold a lock of the driver's that the program needs, so slow ones come less often.
  constexpr int64_t rest_per_reading = 100;
  if (!std::exchange(has_tried_, true)) is_open_ = open();
  if (!is_open_ || holds_ > 0) return;
  std::unique_lock lock(mutex_);
  std::vector<Gpu> newcomers = std::exchange(newcomers_, {});
  lock.unlock();
  for (Gpu& gpu : newcomers) {
    if (nvml_.find(gpu.uuid.c_str(), &gpu.handle) == 0) gpus_.push_back(std::move(gpu));
  }

  const int64_t start = clock::host_now_ns();
  if (!is_wanted_ || start < next_reading_ns_) return;
  for (Gpu& gpu : gpus_) read(gpu);
  next_reading_ns_ = start + (clock::host_now_ns() - start) * rest_per_reading;
}

// Whatever a GPU does not support is left out.
void Monitor::read(Gpu& gpu) const {
  const int64_t now = clock::host_now_ns();
  const auto add = [&](std::string_view name, uint64_t value) {
    skein_source_counter((gpu.name + ": ").append(name).c_str(), now, static_cast<int64_t>(value));
  };
  unsigned value = 0;
  if (nvml_.clock(gpu.handle, memory_clock, &value) == 0) add("memory clock (MHz)", value);
  if (nvml_.power(gpu.handle, &value) == 0) add("power (W)", (value + 500) / 1000);
  if (nvml_.temperature(gpu.handle, 0, &value) == 0) add("temperature (C)", value);
  if (Memory memory; nvml_.memory(gpu.handle, &memory) == 0) add("used bytes", memory.used);

  uint64_t reasons = 0;
  if (nvml_.clock(gpu.handle, sm_clock, &value) != 0 || value == 0) return;
  add("SM clock (MHz)", value);
  if (nvml_.reasons(gpu.handle, &reasons) != 0) return;
  // Many GPUs never reach the highest clock that NVML states for them.
  gpu.highest_mhz = std::max(gpu.highest_mhz, value);
  const uint64_t lost = 100 * uint64_t{gpu.highest_mhz - value} / gpu.highest_mhz;
  const bool is_hot = (reasons & for_heat) != 0;
  add(live::clock_lost_to_heat, is_hot ? lost : 0);
  add(live::clock_lost_to_power, !is_hot && (reasons & for_power) != 0 ? lost : 0);
}

}  // namespace skein::cuda
