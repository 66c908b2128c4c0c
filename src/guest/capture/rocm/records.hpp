// Turns the buffered records of rocprofiler-sdk into events.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>

#include "capture/clock/host_clock.hpp"
#include "capture/common/arguments.hpp"
#include "capture/common/calls.hpp"
#include "capture/rocm/sdk.hpp"
#include "recorder/source.hpp"

namespace skein::rocm {

// Thread-safe. Records have only the numbers of what these describe.
class Records {
 public:
  Records(const sdk::Functions& functions, const capture::Calls& calls)
      : functions_(functions), calls_(calls) {}

  void add(const sdk::Agent& agent);
  void add(const sdk::CodeObject& code_object);
  void add(const sdk::KernelSymbol& symbol);
  // With its symbols. Their records must have come.
  void remove(const sdk::CodeObject& code_object);

  // `is_early`: they have the forms of ROCm 6.
  void take(std::span<sdk::RecordHeader* const> headers, bool is_early);

  // Around a fork. The child's buffer still holds records of its parent's, which it leaves out.
  void lock() { mutex_.lock(); }
  void unlock() { mutex_.unlock(); }
  void begin_anew() { functions_.get_timestamp(&birth_); }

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

  const Agent& agent(sdk::Handle id);
  template <class Record>
  void take_as(const void* payload);
  void report(const sdk::Dispatch& dispatch);
  void report(const sdk::Copy& copy);
  void report(const auto& call);  // either Allocation
  void report(const auto& record, const source::Queue& queue, source::Work work,
              live::GpuOpKind kind, uint64_t bytes);

  const sdk::Functions& functions_;
  const capture::Calls& calls_;

  std::mutex mutex_;
  uint64_t birth_ = 0;  // on the SDK's clock
  clock::HostOffset offset_;
  std::map<sdk::Handle, Agent> agents_;
  std::map<uint64_t, std::string> code_objects_;
  std::unordered_map<uint64_t, Symbol> symbols_;
  std::unordered_map<uint64_t, sdk::Handle> owners_;  // by address; a free names no agent
};

}  // namespace skein::rocm
