#include "capture/cuda/api_calls.hpp"

#include <algorithm>
#include <string_view>

namespace skein::cuda {
namespace {

using Duty = ApiCalls::Duty;

// CUPTI adds the release in which a function's form appeared: "cudaMalloc_v3020", "cuMemAlloc_v2".
std::string_view without_version(std::string_view name) {
  const size_t suffix = name.rfind("_v");
  const bool has_one = suffix != std::string_view::npos && suffix + 2 < name.size() &&
                       name.find_first_not_of("0123456789", suffix + 2) == std::string_view::npos;
  return has_one ? name.substr(0, suffix) : name;
}

// Frameworks make several of these for each kernel.
bool is_trivial(std::string_view name) {
  constexpr std::array<std::string_view, 16> names = {
      "cudaGetLastError",      "cudaPeekAtLastError",      "cudaGetDevice",
      "cudaGetDeviceCount",    "cudaDeviceGetAttribute",   "cudaGetErrorString",
      "cudaStreamIsCapturing", "cudaStreamGetCaptureInfo", "cuCtxGetCurrent",
      "cuCtxGetDevice",        "cuDeviceGetAttribute",     "cuDevicePrimaryCtxGetState",
      "cuGetProcAddress",      "cuPointerGetAttribute",    "cuPointerGetAttributes",
      "cuStreamIsCapturing"};
  return name.starts_with("__cuda") || std::ranges::count(names, name) != 0;
}

Duty duty_of(std::string_view name, bool may_launch) {
  if (name.ends_with("ProfilerStart")) return Duty::resume;
  if (name.ends_with("ProfilerStop")) return Duty::pause;
  if (name == "cudaDeviceReset" || name == "cuCtxDestroy" || name == "cuDevicePrimaryCtxReset") {
    return Duty::flush;
  }
  return may_launch ? Duty::launch : Duty::none;
}

}  // namespace

CUptiResult ApiCalls::enable(const Cupti& cupti, CUpti_SubscriberHandle subscriber) {
  for (const auto domain : {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API}) {
    const bool is_runtime = domain == CUPTI_CB_DOMAIN_RUNTIME_API;
    Table& table = is_runtime ? runtime_ : driver_;
    std::vector<CUpti_CallbackId> trivial;
    for (CUpti_CallbackId id = 1; id < table.size(); ++id) {
      const char* name = nullptr;
      if (cupti.GetCallbackName(domain, id, &name) != CUPTI_SUCCESS || name == nullptr) continue;
      if (is_trivial(without_version(name))) {
        trivial.push_back(id);
        continue;
      }
      Known& known = table[id];
      known.name = without_version(name);
      known.function =
          capture::function_named(known.name.c_str(), is_runtime ? "cuda_runtime" : "cuda_driver");
      known.duty = duty_of(known.name, known.function.may_launch);
    }
    if (const CUptiResult result = cupti.EnableDomain(1, subscriber, domain);
        result != CUPTI_SUCCESS) {
      return result;
    }
    for (const CUpti_CallbackId id : trivial) cupti.EnableCallback(0, subscriber, domain, id);
  }
  return CUPTI_SUCCESS;
}

Duty ApiCalls::note(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                    const CUpti_CallbackData& call) {
  Table& table = domain == CUPTI_CB_DOMAIN_RUNTIME_API ? runtime_ : driver_;
  if (id >= table.size() || table[id].name.empty()) return Duty::none;
  Known& known = table[id];
  const bool is_entry = call.callbackSite == CUPTI_API_ENTER;
  if (is_entry) {
    calls_.enter(known.function, call.correlationId);
  } else {
    capture::Calls::leave(known.function);
  }
  return is_entry == (known.duty != Duty::resume) ? known.duty : Duty::none;
}

}  // namespace skein::cuda
