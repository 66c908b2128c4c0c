// Turns the records of rocprofiler v2 into events.
#pragma once

#include <cstdlib>
#include <map>
#include <set>

#include "capture/rocm/hip_parameters.hpp"
#include "capture/rocprofiler_v2/host.hpp"
#include "capture/rocprofiler_v2/markers.hpp"

namespace skein::plugin {

class Translator {
 public:
  Translator(Host& host, Intake& intake);

  void add(const TracerRecord& record);
  void add(const ProfilerRecord& record, uint64_t session);
  void finish() { markers_.finish(latest_); }

  [[nodiscard]] Intake& intake() const { return intake_; }
  // Whether the calls that launch this queue's work are being traced.
  [[nodiscard]] bool expects_launches(Key queue) const {
    return has_hip_calls_ && hip_queues_.contains(queue);
  }

 private:
  // False, and counted, if these times cannot be.
  bool admit(uint64_t start, uint64_t end);
  Key thread_of(uint32_t tid);
  Key queue_of(const std::string& device, const std::string& name);
  void add_call(const TracerRecord& record, Args args);
  void add_call_of_hip(const TracerRecord& record, Args args);
  void add_operation(const TracerRecord& record, Args args);
  // With both HIP's operations and counters on, rocprofv2 reports a kernel twice. The second report
  // becomes a range, so that its arguments stay and its time counts once.
  void add_kernel(GpuOp op, uint64_t call, bool has_counters);

  Host& host_;
  Intake& intake_;
  Markers markers_{intake_};
  Nanos latest_ = 0;
  bool has_hip_calls_ = false;
  // `rocprofv2 --basenames` sets it.
  bool shortens_names_ = std::getenv("ROCPROFILER_TRUNCATE_KERNEL_PATH") != nullptr;
  std::map<uint32_t, std::vector<rocm::Parameter>> parameters_;  // by HIP's operation
  std::set<Key> hip_queues_;
  // For the latest calls: how many more of their kernels have come with counters than without.
  std::map<uint64_t, int> kernel_balances_;
};

}  // namespace skein::plugin
