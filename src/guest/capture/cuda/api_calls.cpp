#include "capture/cuda/api_calls.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "recorder/source.hpp"

namespace skein::cuda {
namespace {

using Duty = ApiCalls::Duty;

// The name as programs spell it. Underscores begin only what the headers and CUPTI add: the form,
// the kind of default stream and the release, as in "cudaStreamGetCaptureInfo_v2_ptsz_v11030".
std::string_view plain_name(std::string_view name) {
  return name.substr(0, name.find('_', 2));
}

// Frameworks make several of these for each kernel.
bool is_trivial(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>(
      {"cudaGetLastError", "cudaPeekAtLastError", "cudaGetDevice", "cudaGetDeviceCount",
       "cudaDeviceGetAttribute", "cudaGetErrorString", "cudaStreamIsCapturing",
       "cudaStreamGetCaptureInfo", "cuCtxGetCurrent", "cuCtxGetDevice", "cuDeviceGetAttribute",
       "cuDevicePrimaryCtxGetState", "cuGetProcAddress", "cuKernelGetAttribute",
       "cuPointerGetAttribute", "cuPointerGetAttributes", "cuStreamIsCapturing",
       "cuStreamGetCaptureInfo"});
  if (name == "__cudaLaunchKernel") return false;  // what nvcc makes of <<< >>> from CUDA 13 on
  return name.starts_with("__cuda") || std::ranges::count(names, name) != 0;
}

// The runtime's calls come to these of the driver. Its parameters begin with two handles.
template <class Last>
const Last& third_parameter(const CUpti_CallbackData& call) {
  struct Parameters {
    CUgraphExec* executable;
    CUgraph graph;
    Last last;
  };
  return static_cast<const Parameters*>(call.functionParams)->last;
}

// CUPTI reports such launches only for whole graphs, and then no node of any graph.
void note_graph(uint64_t flags) {
  if ((flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) == 0) return;
  skein_source_finding(
      "gpu_work_unseen", 1,
      "The program made CUDA graphs that kernels may launch. What runs that way is "
      "not recorded, and its time counts as idle.");
}

}  // namespace

bool ApiCalls::covers(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  return std::ranges::count(domains, domain) != 0 && id < most_functions;
}

ApiCalls::Role ApiCalls::role_of(std::string_view name) {
  if (is_trivial(name)) return Role::trivial;
  if (name.ends_with("ProfilerStart")) return Role::starts;
  if (name.ends_with("ProfilerStop")) return Role::stops;
  if (name.ends_with("EventQuery") || name.ends_with("StreamQuery")) return Role::asks_if_done;
  if (name == "cuGraphInstantiateWithFlags") return Role::instantiates_with_flags;
  if (name == "cuGraphInstantiateWithParams") return Role::instantiates_with_parameters;
  if (name == "cudaDeviceReset" || name == "cuCtxDestroy" || name == "cuDevicePrimaryCtxReset") {
    return Role::destroys;
  }
  const bool copies = name.starts_with("cudaMemcpy") || name.starts_with("cuMemcpy");
  const bool waits = name.ends_with("Synchronize") || (copies && !name.ends_with("Async"));
  return waits ? Role::waits : Role::plain;
}

void ApiCalls::learn(const Cupti& cupti) {
  if (std::exchange(has_learned_, true)) return;
  for (const CUpti_CallbackDomain domain : domains) {
    const bool is_runtime = domain == CUPTI_CB_DOMAIN_RUNTIME_API;
    for (CUpti_CallbackId id = 1; id < most_functions; ++id) {
      const char* name = nullptr;
      if (cupti.GetCallbackName(domain, id, &name) != CUPTI_SUCCESS || name == nullptr) continue;
      Known& known = (is_runtime ? runtime_ : driver_)[id];
      known.name = plain_name(name);
      known.function =
          capture::function_named(known.name.c_str(), is_runtime ? "cuda_runtime" : "cuda_driver");
      known.role = role_of(known.name);
    }
  }
}

ApiCalls::Role ApiCalls::role_at(CUpti_CallbackDomain domain, CUpti_CallbackId id) const {
  return (domain == CUPTI_CB_DOMAIN_RUNTIME_API ? runtime_ : driver_)[id].role;
}

bool ApiCalls::exists(CUpti_CallbackDomain domain, CUpti_CallbackId id) const {
  return role_at(domain, id) != Role::absent;
}

// A graph that is made in a pause may run after it.
bool ApiCalls::is_wanted(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                         bool is_recording) const {
  return role_at(domain, id) >= (is_recording ? Role::plain : Role::starts);
}

Duty ApiCalls::note(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                    const CUpti_CallbackData& call, bool is_recording) {
  Known& known = (domain == CUPTI_CB_DOMAIN_RUNTIME_API ? runtime_ : driver_)[id];
  if (known.role < Role::plain) return Duty::none;
  const bool is_entry = call.callbackSite == CUPTI_API_ENTER;
  if (known.role == Role::starts) return is_entry ? Duty::none : Duty::start;
  if (known.role == Role::stops) return is_entry ? Duty::stop : Duty::none;
  if (!is_entry) return leave(known, call);

  if (known.role == Role::instantiates_with_flags) note_graph(third_parameter<uint64_t>(call));
  if (known.role == Role::instantiates_with_parameters) {
    const auto* parameters = third_parameter<const CUDA_GRAPH_INSTANTIATE_PARAMS*>(call);
    if (parameters != nullptr) note_graph(parameters->flags);
  }
  return is_recording ? enter(known, call) : Duty::none;
}

Duty ApiCalls::enter(Known& known, const CUpti_CallbackData& call) {
  if (calls_.enter(known.function, call.correlationId)) ++open_calls_;
  if (known.role == Role::destroys) return Duty::destroy;
  return known.function.may_launch ? Duty::launch : Duty::none;
}

Duty ApiCalls::leave(const Known& known, const CUpti_CallbackData& call) {
  if (capture::Calls::leave(known.function)) --open_calls_;
  if (capture::Calls::is_in_call()) return Duty::none;
  if (known.role == Role::waits) return Duty::wait;
  if (known.role != Role::asks_if_done) return Duty::none;
  // Allocators ask about old events all the time. A thread that was told "not yet" is waiting.
  static constinit thread_local bool is_polling = false;
  const bool is_done = *static_cast<const int*>(call.functionReturnValue) == 0;
  return std::exchange(is_polling, !is_done) && is_done ? Duty::wait : Duty::none;
}

}  // namespace skein::cuda
