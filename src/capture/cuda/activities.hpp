// Turns CUPTI's activity records into events.
#pragma once

#include <map>
#include <mutex>
#include <span>
#include <string>

#include "capture/clock/host_clock.hpp"
#include "capture/common/arguments.hpp"
#include "capture/common/calls.hpp"
#include "capture/cuda/cupti.hpp"
#include "recorder/source.hpp"

namespace skein::cuda {

// Devices come first, so that they have their names when work does. Plain KERNEL is no choice: it
// would make kernels run one at a time.
inline constexpr std::array activity_kinds = {
    CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
    CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_MEMORY2};

// Thread-safe.
class Activities {
 public:
  Activities(const Cupti& cupti, const capture::Calls& calls) : cupti_(cupti), calls_(calls) {}

  // Unless CUPTI took Skein's clock, its times are on one of its own.
  void use_cuptis_clock() { is_on_own_clock_ = true; }
  void take(std::span<uint8_t> buffer);

 private:
  struct Device {
    std::string name;
    uint64_t identity;
  };

  CUptiResult for_each_record(std::span<uint8_t> buffer, auto&& visit) const;
  Device& device(uint32_t id);
  void add_device(const CUpti_ActivityDevice5& record);
  void add(const CUpti_Activity& record);
  void add_kernel(const CUpti_ActivityKernel9& record);
  void add_copy(const auto& record);
  void add_memory(const CUpti_ActivityMemory3& record);
  void add_operation(const auto& record, live::GpuOpKind kind, const char* name, uint64_t bytes,
                     capture::Arguments& arguments);

  const Cupti& cupti_;
  const capture::Calls& calls_;
  bool is_on_own_clock_ = false;

  std::mutex mutex_;
  clock::HostOffset offset_;
  std::map<uint32_t, Device> devices_;
};

}  // namespace skein::cuda
