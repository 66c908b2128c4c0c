// The calls of CUDA's runtime and driver, as CUPTI reports them on the calling thread.
#pragma once

#include <array>
#include <atomic>
#include <string>

#include "capture/common/calls.hpp"
#include "capture/cuda/cupti.hpp"

namespace skein::cuda {

class ApiCalls {
 public:
  // What else a call asks of a profiler.
  enum class Duty : uint8_t {
    none,
    launch,   // it is about to send work
    wait,     // it has waited for work, or found it done
    destroy,  // it is about to end a context
    start,    // cudaProfilerStart
    stop,
  };

  static constexpr std::array domains = {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API};
  // In each domain. CUDA 13 has fewer than half as many.
  static constexpr size_t most_functions = 2048;
  static bool covers(CUpti_CallbackDomain domain, CUpti_CallbackId id);

  // Once, before any is enabled. All else is thread-safe.
  void learn(const Cupti& cupti);
  [[nodiscard]] bool exists(CUpti_CallbackDomain domain, CUpti_CallbackId id) const;
  // While recording, all but those that are many and trivial. Otherwise only a few rare ones.
  [[nodiscard]] bool is_wanted(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                               bool is_recording) const;

  Duty note(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& call,
            bool is_recording);
  [[nodiscard]] bool has_open_calls() const { return open_calls_ > 0; }
  [[nodiscard]] const capture::Calls& calls() const { return calls_; }

 private:
  // From `plain` on they are wanted while recording, and from `starts` on always.
  enum class Role : uint8_t {
    absent,
    trivial,
    plain,
    waits,
    asks_if_done,
    destroys,
    starts,
    stops,
    instantiates_with_flags,
    instantiates_with_parameters,
  };
  struct Known {
    std::string name;
    capture::Function function;
    Role role = Role::absent;
  };
  using Table = std::array<Known, most_functions>;

  static Role role_of(std::string_view name);
  [[nodiscard]] Role role_at(CUpti_CallbackDomain domain, CUpti_CallbackId id) const;
  Duty enter(Known& known, const CUpti_CallbackData& call);
  Duty leave(const Known& known, const CUpti_CallbackData& call);

  bool has_learned_ = false;
  Table runtime_;
  Table driver_;
  capture::Calls calls_;
  std::atomic<int> open_calls_ = 0;
};

}  // namespace skein::cuda
