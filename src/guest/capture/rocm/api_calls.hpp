// The calls of HIP, HSA, RCCL and ROCTx, as rocprofiler-sdk reports them on the calling thread.
#pragma once

#include <map>
#include <vector>

#include "capture/common/calls.hpp"
#include "capture/rocm/hip_parameters.hpp"
#include "capture/rocm/rccl.hpp"
#include "capture/rocm/sdk.hpp"

namespace skein::rocm {

class ApiCalls {
 public:
  // Learns the functions of one API, and returns those to ask for: all but the many trivial ones.
  std::vector<int32_t> choose(const sdk::Functions& functions, sdk::CallbackKind kind);
  // True if the call is about to send work.
  bool note(const sdk::CallbackRecord& record);
  // Only calls that go past the preloaded library come this way, as from a handle of dlopen().
  void note_marker(const sdk::CallbackRecord& record);

  capture::Calls& calls() { return calls_; }
  Origins& origins() { return origins_; }

  // Around a fork.
  void lock();
  void unlock();

 private:
  struct Function {
    capture::Function call;
    std::vector<Parameter> parameters;
    const Rccl::Function* of_rccl;
    bool is_per_thread;  // its default stream
  };

  void enter(Function& function, const sdk::CallbackRecord& record);
  void leave(const Function& function, const sdk::CallbackRecord& record);
  void note_origin(const Function& function, const sdk::CallbackRecord& record);
  void add_arguments(const Function& function, const std::byte* parameters);

  // Constant once calls come.
  std::map<std::pair<sdk::CallbackKind, int32_t>, Function> functions_;
  capture::Calls calls_;
  Origins origins_;
  Rccl rccl_;
};

}  // namespace skein::rocm
