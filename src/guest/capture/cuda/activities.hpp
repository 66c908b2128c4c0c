// Turns CUPTI's activity records into events.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "capture/clock/host_clock.hpp"
#include "capture/common/arguments.hpp"
#include "capture/common/calls.hpp"
#include "capture/cuda/monitor.hpp"
#include "capture/cuda/origins.hpp"
#include "capture/cuda/pools.hpp"
#include "capture/cuda/streams.hpp"
#include "capture/cuda/subscription.hpp"
#include "recorder/source.hpp"

namespace skein::cuda {

// Thread-safe.
class Activities {
 public:
  // What has been seen on the program's threads, and who is to hear of its GPUs.
  struct Host {
    const capture::Calls& calls;
    const Origins& origins;
    const Streams& streams;
    Monitor& monitor;
  };

  Activities(const Subscription& subscription, Host host)
      : subscription_(subscription), host_(host) {}

  // Each thread has buffers of its own, so work may come before the record of its device. It then
  // waits for that.
  void take(std::span<uint8_t> buffer);
  void stop_waiting_for_devices();
  // The kernels of a collective share its bytes, so one is held back until their number is known.
  enum class Release : uint8_t { those_known, all };
  void add_held_kernels(Release release);
  void add_waits(const std::vector<Streams::Wait>& waits);

  // How many operations have come without times, and the latest end of the others.
  [[nodiscard]] uint64_t untimed() const { return untimed_; }
  [[nodiscard]] int64_t latest_end() const { return latest_end_; }

 private:
  struct Device {
    std::string name;
    uint64_t identity;
    std::optional<Monitor::Uuid> unwatched;  // until its first operation

    [[nodiscard]] source::Device described() const { return {"CUDA", name.c_str(), identity}; }
  };

  CUptiResult for_each_record(std::span<uint8_t> buffer, auto&& visit) const;
  bool knows_devices_in(std::span<uint8_t> buffer) const;
  void add_all(std::span<uint8_t> buffer);
  Device& device(uint32_t id);
  void add_device(const CUpti_ActivityDevice4& record);
  void add(const CUpti_Activity& record);
  [[nodiscard]] bool must_be_held(const CUpti_ActivityKernel9& record) const;
  void add_kernel(const CUpti_ActivityKernel9& record);
  void add_copy(const auto& record);
  void add_memory(const CUpti_ActivityMemory3& record);
  void add_pool(const CUpti_ActivityMemoryPool2& record);
  void add_paging(const CUpti_ActivityUnifiedMemoryCounter2& record);
  void add_operation(const auto& record, live::GpuOpKind kind, const char* name, uint64_t bytes,
                     capture::Arguments& arguments);

  const Subscription& subscription_;
  Host host_;
  std::atomic<uint64_t> untimed_ = 0;
  std::atomic<int64_t> latest_end_ = clock::host_now_ns();

  std::mutex mutex_;
  clock::HostOffset offset_;
  std::map<uint32_t, Device> devices_;
  Pools pools_;
  std::vector<std::vector<uint8_t>> waiting_;
  std::vector<CUpti_ActivityKernel9> held_kernels_;
};

}  // namespace skein::cuda
