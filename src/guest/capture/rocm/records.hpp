// Turns the buffered records of rocprofiler-sdk into events.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <unordered_map>

#include "capture/clock/host_clock.hpp"
#include "capture/common/arguments.hpp"
#include "capture/common/calls.hpp"
#include "capture/rocm/counters.hpp"
#include "capture/rocm/origins.hpp"
#include "capture/rocm/sdk.hpp"
#include "recorder/source.hpp"

namespace skein::rocm {

// Thread-safe. Records have only the numbers of what these describe.
class Records {
 public:
  Records(const sdk::Functions& functions, const capture::Calls& calls, const Origins& origins)
      : functions_(functions), calls_(calls), origins_(origins) {}

  void add(const sdk::Agent& agent);
  void add(const sdk::CodeObject& code_object);
  void add(const sdk::KernelSymbol& symbol);
  // With its symbols. Their records must have come.
  void remove(const sdk::CodeObject& code_object);

  // `is_early`: they have the forms of ROCm 6.
  void take(std::span<sdk::RecordHeader* const> headers, bool is_early);

  // A kernel's counters come apart from its record, before or after it, so each waits for the
  // other.
  void expect_counters(uint64_t dispatch_id);
  void add_counters(uint64_t dispatch_id, CounterValues values);
  // Records the kernels that still wait, without them.
  void stop_waiting_for_counters();

  // As it happens. `call` is the zone of an allocation.
  void note_scratch(const sdk::ScratchEvent& event, bool allocates, skein_id call);

  // Around a fork. The child's buffer still holds records of its parent's, which it leaves out.
  void lock() { mutex_.lock(); }
  void unlock() { mutex_.unlock(); }
  void begin_anew() {
    functions_.get_timestamp(&birth_);
    counted_.clear();
  }

 private:
  struct Agent {
    std::string name;
    uint64_t identity;
    bool is_gpu;
  };
  struct Symbol {
    std::string name;
    sdk::KernelSymbol figures;
  };

  struct Counted {
    std::optional<sdk::Dispatch> dispatch;
    std::optional<CounterValues> values;
  };

  const Agent& agent(sdk::Handle id);
  template <class Record>
  void take_as(const void* payload);
  void report(const sdk::Dispatch& dispatch);
  void report_kernel(const sdk::Dispatch& dispatch, const CounterValues& counters);
  // False if it has nothing to give up on yet.
  bool give_up_on(const Counted& counted);
  void report(const sdk::Copy& copy);
  void report(const auto& call);  // either Allocation
  void report(const auto& record, const source::Queue& queue, source::Work work,
              live::GpuOpKind kind, uint64_t bytes);

  const sdk::Functions& functions_;
  const capture::Calls& calls_;
  const Origins& origins_;

  std::mutex mutex_;
  uint64_t birth_ = 0;  // on the SDK's clock
  clock::HostOffset offset_;
  std::map<sdk::Handle, Agent> agents_;
  std::map<uint64_t, std::string> code_objects_;
  std::unordered_map<uint64_t, Symbol> symbols_;
  std::unordered_map<uint64_t, sdk::Handle> owners_;  // by address; a free names no agent
  std::map<uint64_t, Counted> counted_;               // by dispatch
  std::set<uint64_t> scratch_blocks_;
};

}  // namespace skein::rocm
