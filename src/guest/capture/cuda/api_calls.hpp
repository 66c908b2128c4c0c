// The calls of CUDA's runtime and driver, and the resources that they make, as CUPTI reports them
// on the calling thread.
#pragma once

#include <array>
#include <atomic>
#include <string>

#include "capture/common/calls.hpp"
#include "capture/cuda/cupti.hpp"
#include "capture/cuda/origins.hpp"
#include "capture/cuda/streams.hpp"

namespace skein::cuda {

class ApiCalls {
 public:
  // What else a call asks of a profiler.
  enum class Duty : uint8_t {
    none,
    launch,   // it is about to send work
    wait,     // it has waited for work, or found it done
    destroy,  // it is about to end a context
    manage,   // it is about to allocate unified memory
    start,    // cudaProfilerStart
    stop,
  };

  static constexpr std::array domains = {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API,
                                         CUPTI_CB_DOMAIN_RESOURCE};
  // In each domain. CUDA 13 has fewer than half as many.
  static constexpr size_t most_functions = 2048;
  static bool covers(CUpti_CallbackDomain domain, CUpti_CallbackId id);

  static size_t place_of(CUpti_CallbackDomain domain);

  ApiCalls(Streams& streams, Origins& origins) : streams_(streams), origins_(origins) {}

  // Once, before any is enabled. All else is thread-safe.
  void learn(const Cupti& cupti);
  [[nodiscard]] bool exists(CUpti_CallbackDomain domain, CUpti_CallbackId id) const;
  // While recording, all but those that are many and trivial. Otherwise only a few rare ones.
  [[nodiscard]] bool is_wanted(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                               bool is_recording) const;

  Duty note(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data, bool is_recording);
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
    launches_kernel,
    starts,
    stops,
    allocates_managed,
    instantiates_with_flags,
    instantiates_with_parameters,
  };
  struct Known {
    std::string name;
    capture::Function function;
    Role role = Role::absent;
    Streams::Call stream_call = Streams::Call::none;
    bool is_per_thread = false;  // its default stream is the thread's own
    bool is_of_runtime = false;
  };
  using Table = std::array<Known, most_functions>;

  static Role role_of(std::string_view name);
  [[nodiscard]] Role role_at(CUpti_CallbackDomain domain, CUpti_CallbackId id) const;
  void note_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource);
  Duty enter(Known& known, const CUpti_CallbackData& call);
  Duty leave(const Known& known, const CUpti_CallbackData& call);

  Streams& streams_;
  Origins& origins_;
  bool has_learned_ = false;
  std::array<Table, domains.size()> tables_;
  capture::Calls calls_;
  std::atomic<int> open_calls_ = 0;
};

}  // namespace skein::cuda
