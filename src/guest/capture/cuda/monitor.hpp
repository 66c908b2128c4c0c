// Reads the clocks, power, heat and memory of the GPUs that the process uses, from NVML.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "capture/common/ticker.hpp"

namespace skein::cuda {

// Thread-safe, and never destroyed. It has a thread of its own, since NVML may take a second to
// start.
class Monitor {
 public:
  using Uuid = std::array<char, 16>;

  // It reads only while that is true.
  explicit Monitor(const std::atomic<bool>& is_wanted) : is_wanted_(is_wanted) {}

  void watch(const Uuid& uuid, const std::string& name);
  // Keeps it out of NVML, around a fork and from the start of exit. It waits for a reading that is
  // under way, but not for long: NVML may be stuck, or be the one that forks.
  void hold();
  void release() { --holds_; }

 private:
  // nvmlMemory_v2_t
  struct Memory {
    uint32_t version = sizeof(Memory) | 2U << 24;
    uint64_t total = 0;
    uint64_t reserved = 0;
    uint64_t free = 0;
    uint64_t used = 0;
  };
  // They return 0 for success. NVML comes with the driver and its header does not, so they are
  // declared here.
  struct Nvml {
    int (*start)();
    int (*find)(const char* uuid, void** device);
    int (*clock)(void* device, int which, unsigned* mhz);
    int (*power)(void* device, unsigned* milliwatts);
    int (*temperature)(void* device, int sensor, unsigned* celsius);
    int (*memory)(void* device, void* memory);  // a Memory
    int (*reasons)(void* device, uint64_t* bits);
  };
  struct Gpu {
    std::string uuid;
    std::string name;
    void* handle = nullptr;
    unsigned highest_mhz = 0;
  };

  bool tick();
  bool open();
  void read_all();
  void read(Gpu& gpu) const;

  const std::atomic<bool>& is_wanted_;
  std::mutex mutex_;
  std::vector<Gpu> newcomers_;

  std::atomic<int> holds_ = 0;
  std::atomic<bool> is_in_nvml_ = false;

  // These belong to the ticker's thread.
  Nvml nvml_{};
  bool has_tried_ = false;
  bool is_open_ = false;
  std::vector<Gpu> gpus_;
  int64_t next_reading_ns_ = 0;
  capture::Ticker ticker_{"skein-nvml", std::chrono::milliseconds(200), [this] { return tick(); }};
};

}  // namespace skein::cuda
