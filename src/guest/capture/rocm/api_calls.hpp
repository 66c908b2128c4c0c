// The calls of HIP, HSA and ROCTx, as rocprofiler-sdk reports them on the calling thread.
#pragma once

#include <map>
#include <vector>

#include "capture/common/calls.hpp"
#include "capture/rocm/sdk.hpp"

namespace skein::rocm {

class ApiCalls {
 public:
  // Learns the functions of one API, and returns those to ask for: all but the many trivial ones.
  std::vector<int32_t> choose(const sdk::Functions& functions, sdk::CallbackKind kind);
  // True if the call is about to send work.
  bool note(const sdk::CallbackRecord& record);

  capture::Calls& calls() { return calls_; }

 private:
  // Constant once calls come.
  std::map<std::pair<sdk::CallbackKind, int32_t>, capture::Function> functions_;
  capture::Calls calls_;
};

// Only calls that go past the preloaded library come this way, as from a handle of dlopen().
void note_marker(const sdk::CallbackRecord& record);

}  // namespace skein::rocm
