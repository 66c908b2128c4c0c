// The calls of CUDA's runtime and driver, as CUPTI reports them on the calling thread.
#pragma once

#include <array>
#include <string>

#include "capture/common/calls.hpp"
#include "capture/cuda/cupti.hpp"

namespace skein::cuda {

class ApiCalls {
 public:
  // What else a call asks of a profiler.
  enum class Duty : uint8_t { none, launch, flush, pause, resume };

  // Has CUPTI report all functions but those that are many and trivial.
  CUptiResult enable(const Cupti& cupti, CUpti_SubscriberHandle subscriber);
  // A duty is returned on entry, except that to resume.
  Duty note(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& call);

  [[nodiscard]] const capture::Calls& calls() const { return calls_; }

 private:
  struct Known {
    std::string name;
    capture::Function function;
    Duty duty = Duty::none;
  };
  // By callback id. CUDA 13 has fewer than half as many.
  using Table = std::array<Known, 2048>;

  Table runtime_;
  Table driver_;
  capture::Calls calls_;
};

}  // namespace skein::cuda
