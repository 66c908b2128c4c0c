#include "capture/cuda/api_calls.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "capture/common/arguments.hpp"
#include "capture/common/errors.hpp"
#include "capture/common/guard.hpp"

namespace skein::cuda {
namespace {

using Duty = ApiCalls::Duty;

// The name as programs spell it. Underscores begin only what the headers and CUPTI add: the form,
// the kind of default stream and the release, as in "cudaStreamGetCaptureInfo_v2_ptsz_v11030".
std::string_view plain_name(std::string_view name) {
  return name.substr(0, name.find('_', 2));
}

// Frameworks make most of these several times for each kernel. All others return a status.
bool is_trivial(std::string_view name) {
  constexpr auto names =
      std::to_array<std::string_view>({"cudaGetLastError",       "cudaPeekAtLastError",
                                       "cudaGetDevice",          "cudaGetDeviceCount",
                                       "cudaDeviceGetAttribute", "cudaGetErrorString",
                                       "cudaGetErrorName",       "cudaCreateChannelDesc",
                                       "cudaStreamIsCapturing",  "cudaStreamGetCaptureInfo",
                                       "cuCtxGetCurrent",        "cuCtxGetDevice",
                                       "cuCtxGetLimit",          "cuDeviceGet",
                                       "cuDeviceGetAttribute",   "cuDevicePrimaryCtxGetState",
                                       "cuDriverGetVersion",     "cuGetErrorName",
                                       "cuGetErrorString",       "cuGetProcAddress",
                                       "cuFuncGetName",          "cuKernelGetName",
                                       "cuKernelGetAttribute",   "cuPointerGetAttribute",
                                       "cuPointerGetAttributes", "cuStreamIsCapturing",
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

// Null for success, and for an answer that is no failure. Both APIs use the same numbers.
const char* error_of(int status, bool is_of_runtime) {
  static constexpr auto of_runtime = std::to_array<capture::ErrorName>({
#include "generated/cuda_runtime_errors.inc"
  });
  static constexpr auto of_driver = std::to_array<capture::ErrorName>({
#include "generated/cuda_driver_errors.inc"
  });
  if (status == CUDA_SUCCESS || status == CUDA_ERROR_NOT_READY) return nullptr;
  return is_of_runtime ? capture::name_of_error(of_runtime, status)
                       : capture::name_of_error(of_driver, status);
}

}  // namespace

size_t ApiCalls::place_of(CUpti_CallbackDomain domain) {
  return std::ranges::find(domains, domain) - domains.begin();
}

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
  if (name.find("LaunchKernel") != std::string_view::npos) return Role::launches_kernel;
  if (name == "cudaMallocManaged" || name == "cuMemAllocManaged") return Role::allocates_managed;
  const bool copies = name.starts_with("cudaMemcpy") || name.starts_with("cuMemcpy");
  const bool waits = name.ends_with("Synchronize") || (copies && !name.ends_with("Async"));
  return waits ? Role::waits : Role::plain;
}

void ApiCalls::learn(const Cupti& cupti) {
  if (std::exchange(has_learned_, true)) return;
  for (const CUpti_CallbackDomain domain :
       {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API}) {
    for (CUpti_CallbackId id = 1; id < most_functions; ++id) {
      const char* name = nullptr;
      if (cupti.GetCallbackName(domain, id, &name) != CUPTI_SUCCESS || name == nullptr) continue;
      Known& known = tables_[place_of(domain)][id];
      known.name = plain_name(name);
      known.is_of_runtime = domain == CUPTI_CB_DOMAIN_RUNTIME_API;
      known.function = capture::function_named(
          known.name.c_str(), known.is_of_runtime ? "cuda_runtime" : "cuda_driver");
      known.role = role_of(known.name);
      known.stream_call = Streams::call_named(known.name);
      known.is_per_thread = std::string_view(name).find("_ptsz") != std::string_view::npos;
    }
  }
  // CUPTI has no names for these. CUDA 13 has fewer than half as many.
  Table& resources = tables_[place_of(CUPTI_CB_DOMAIN_RESOURCE)];
  for (Known& known : std::span(resources).first(64)) known.role = Role::trivial;
  for (const CUpti_CallbackId id :
       {CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING})
    resources[id].role = Role::plain;
}

ApiCalls::Role ApiCalls::role_at(CUpti_CallbackDomain domain, CUpti_CallbackId id) const {
  return tables_[place_of(domain)][id].role;
}

bool ApiCalls::exists(CUpti_CallbackDomain domain, CUpti_CallbackId id) const {
  return role_at(domain, id) != Role::absent;
}

// A graph or unified memory that is made in a pause may be used after it.
bool ApiCalls::is_wanted(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                         bool is_recording) const {
  return role_at(domain, id) >= (is_recording ? Role::plain : Role::starts);
}

Duty ApiCalls::note(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data,
                    bool is_recording) {
  Known& known = tables_[place_of(domain)][id];
  if (known.role < Role::plain) return Duty::none;
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    capture::guarded([&] { note_resource(id, *static_cast<const CUpti_ResourceData*>(data)); });
    return Duty::none;
  }
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  const bool is_entry = call.callbackSite == CUPTI_API_ENTER;
  if (known.role == Role::starts) return is_entry ? Duty::none : Duty::start;
  if (known.role == Role::stops) return is_entry ? Duty::stop : Duty::none;
  if (!is_entry) return leave(known, call);

  const bool is_outermost = !capture::Calls::is_in_call();
  if (known.role == Role::instantiates_with_flags) note_graph(third_parameter<uint64_t>(call));
  if (known.role == Role::instantiates_with_parameters) {
    const auto* parameters = third_parameter<const CUDA_GRAPH_INSTANTIATE_PARAMS*>(call);
    if (parameters != nullptr) note_graph(parameters->flags);
  }
  const Duty duty = is_recording ? enter(known, call) : Duty::none;
  return is_outermost && known.role == Role::allocates_managed ? Duty::manage : duty;
}

void ApiCalls::note_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
  if (id != CUPTI_CBID_RESOURCE_MODULE_LOADED)
    return origins_.note_node(id,
                              *static_cast<const CUpti_GraphData*>(resource.resourceDescriptor));
  // CUDA loads a kernel's code at its first launch, and may have to compile it then.
  const skein_id launch = capture::Calls::open_launch();
  if (launch == 0) return;
  const auto& module = *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
  skein_zone_args(launch, capture::Arguments().add("loaded code bytes", module.cubinSize).data());
}

Duty ApiCalls::enter(Known& known, const CUpti_CallbackData& call) {
  const bool is_outermost = !capture::Calls::is_in_call();
  if (calls_.enter(known.function, call.correlationId)) ++open_calls_;
  if (is_outermost && known.role == Role::launches_kernel && Origins::is_in_collective())
    capture::guarded([&] { origins_.note_kernel_of_collective(); });
  if (known.role == Role::destroys) return Duty::destroy;
  return known.function.may_launch ? Duty::launch : Duty::none;
}

Duty ApiCalls::leave(const Known& known, const CUpti_CallbackData& call) {
  const auto* const result = static_cast<const int*>(call.functionReturnValue);
  const int status = result != nullptr ? *result : 0;
  const bool was_open =
      capture::Calls::leave(known.function, error_of(status, known.is_of_runtime));
  if (was_open) --open_calls_;
  if (capture::Calls::is_in_call()) return Duty::none;
  if (was_open && known.stream_call != Streams::Call::none)
    capture::guarded(
        [&] { streams_.note(known.stream_call, call, known.is_per_thread, status != 0); });
  if (known.role == Role::waits) return Duty::wait;
  if (known.role != Role::asks_if_done) return Duty::none;
  // Allocators ask about old events all the time. A thread that was told "not yet" is waiting.
  static constinit thread_local bool is_polling = false;
  const bool is_done = status == 0;
  return std::exchange(is_polling, !is_done) && is_done ? Duty::wait : Duty::none;
}

}  // namespace skein::cuda
