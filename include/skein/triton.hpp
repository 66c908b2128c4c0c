// Records the requests of a program that embeds Triton Inference Server through its C API. For
// C++17; docs/formats/triton.md is the manual.
//
//   skein::RequestTrace request = skein::RequestTrace::begin("resnet50");
//   TRITONSERVER_InferenceTrace* trace = nullptr;
//   TRITONSERVER_Error* error = skein::triton::new_trace(request, &trace);
//   if (error == nullptr) error = TRITONSERVER_ServerInferAsync(server, inference, trace);
#ifndef SKEIN_TRITON_HPP
#define SKEIN_TRITON_HPP

#include <triton/core/tritonserver.h>
#include <skein/request.hpp>

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

namespace skein::triton {
namespace detail {

template <class Ours, class Theirs>
constexpr bool is_same_value(Ours ours, Theirs theirs) {
  return static_cast<int>(ours) == static_cast<int>(theirs);
}
static_assert(is_same_value(SKEIN_CUSTOM_ACTIVITY, TRITONSERVER_TRACE_CUSTOM_ACTIVITY));
static_assert(is_same_value(SKEIN_ELEMENT_BF16, TRITONSERVER_TYPE_BF16));
static_assert(is_same_value(SKEIN_MEMORY_GPU, TRITONSERVER_MEMORY_GPU));
static_assert(is_same_value(SKEIN_LEVEL_TIMESTAMPS, TRITONSERVER_TRACE_LEVEL_TIMESTAMPS));
static_assert(is_same_value(SKEIN_LEVEL_TENSORS, TRITONSERVER_TRACE_LEVEL_TENSORS));

// A failure must not reach the request that is being served.
inline void ignore(TRITONSERVER_Error* error) {
  if (error != nullptr) TRITONSERVER_ErrorDelete(error);
}

template <class Value>
Value ask(TRITONSERVER_Error* (*get)(TRITONSERVER_InferenceTrace*, Value*),
          TRITONSERVER_InferenceTrace* trace) {
  Value value{};
  ignore(get(trace, &value));
  return value;
}

inline bool is_set(const char* text) {
  return text != nullptr && *text != '\0';
}

// The requests in flight, by the ids of Triton's traces. Triton does not announce a child, and may
// release a parent first, so no trace can own what its family needs.
class Requests {
 public:
  // It is never destroyed, since Triton's threads may outlast main().
  static Requests& all() {
    static auto* const requests = new Requests;
    return *requests;
  }

  void add(TRITONSERVER_InferenceTrace* trace, const RequestTrace& request) {
    const std::scoped_lock lock(mutex_);
    by_id_[ask(TRITONSERVER_InferenceTraceId, trace)] = {request, false};
  }

  // `root_id` is Skein's id of the request that the family began with.
  RequestTrace find(TRITONSERVER_InferenceTrace* trace, uint64_t root_id) {
    const std::scoped_lock lock(mutex_);
    Entry& entry = by_id_[ask(TRITONSERVER_InferenceTraceId, trace)];
    if (entry.is_described) return entry.request;
    // Triton knows these only once it has been handed the request.
    const char* model = ask(TRITONSERVER_InferenceTraceModelName, trace);
    const int64_t version = ask(TRITONSERVER_InferenceTraceModelVersion, trace);
    const char* caller_id = ask(TRITONSERVER_InferenceTraceRequestId, trace);
    entry.is_described = is_set(model);
    if (!entry.request) {
      entry.request = child_of(ask(TRITONSERVER_InferenceTraceParentId, trace), root_id,
                               entry.is_described ? model : "", version);
    } else if (entry.is_described) {
      entry.request.set_model(model, version);
    }
    if (entry.is_described && is_set(caller_id) && !is_set(entry.request.caller_id()))
      entry.request.set_caller_id(caller_id);
    return entry.request;
  }

  // The caller drops the reference, so that no callback of the program's runs under the lock.
  RequestTrace take(TRITONSERVER_InferenceTrace* trace) {
    const std::scoped_lock lock(mutex_);
    auto node = by_id_.extract(ask(TRITONSERVER_InferenceTraceId, trace));
    return node ? std::move(node.mapped().request) : RequestTrace();
  }

 private:
  struct Entry {
    RequestTrace request;
    bool is_described = false;
  };

  RequestTrace child_of(uint64_t parent, uint64_t root_id, const char* model, int64_t version) {
    if (const auto found = by_id_.find(parent); found != by_id_.end())
      return found->second.request.child(model, version);
    // Triton calls back only for what the family's level asks for.
    skein_request_options options{};
    options.level = SKEIN_LEVEL_TIMESTAMPS | SKEIN_LEVEL_TENSORS;
    options.parent_id = root_id;
    return RequestTrace::begin(model, version, options);
  }

  std::mutex mutex_;
  std::unordered_map<uint64_t, Entry> by_id_;
};

// Triton leaves the name in the trace's context, a JSON object whose keys are times.
inline std::string custom_name(TRITONSERVER_InferenceTrace* trace, uint64_t ns) {
  const char* json = ask(TRITONSERVER_InferenceTraceContext, trace);
  const std::string_view context = is_set(json) ? json : "";
  const std::string key = '"' + std::to_string(ns) + "\":\"";
  const size_t found = context.rfind(key);
  if (found == std::string_view::npos) return "CUSTOM_ACTIVITY";
  std::string name;
  for (size_t i = found + key.size(); i + 1 < context.size() && context[i] != '"'; ++i) {
    if (context[i] == '\\') ++i;
    name += context[i];
  }
  return name;
}

inline RequestTrace request_of(TRITONSERVER_InferenceTrace* trace, void* root_id) {
  return Requests::all().find(trace, reinterpret_cast<uintptr_t>(root_id));
}

inline void on_activity(TRITONSERVER_InferenceTrace* trace,
                        TRITONSERVER_InferenceTraceActivity activity, uint64_t ns, void* root_id) {
  // What a later Triton adds would be taken for one of Skein's own activities.
  if (static_cast<int>(activity) > SKEIN_CUSTOM_ACTIVITY) return;
  const std::string name =
      activity == TRITONSERVER_TRACE_CUSTOM_ACTIVITY ? custom_name(trace, ns) : std::string();
  skein_request_report_at(request_of(trace, root_id).get(), static_cast<skein_activity>(activity),
                          name.c_str(), static_cast<int64_t>(ns));
}

inline void on_tensor(TRITONSERVER_InferenceTrace* trace,
                      TRITONSERVER_InferenceTraceActivity activity, const char* name,
                      TRITONSERVER_DataType type, const void* data, size_t bytes,
                      const int64_t* shape, uint64_t rank, TRITONSERVER_MemoryType memory,
                      int64_t device, void* root_id) {
  const skein_element element = static_cast<int>(type) > SKEIN_ELEMENT_BF16
                                    ? SKEIN_ELEMENT_INVALID
                                    : static_cast<skein_element>(type);
  const skein_tensor tensor = {
      name, element, data, bytes, shape, rank, static_cast<skein_memory>(memory), device};
  skein_request_report_tensor(request_of(trace, root_id).get(),
                              static_cast<skein_activity>(activity), &tensor);
}

}  // namespace detail

// For a trace that is not given to Triton after all. It may be null.
inline void delete_trace(TRITONSERVER_InferenceTrace* trace) {
  if (trace == nullptr) return;
  detail::Requests::all().take(trace);
  detail::ignore(TRITONSERVER_InferenceTraceDelete(trace));
}

// Makes the trace for TRITONSERVER_ServerInferAsync, which reports to `request` and to a child of
// it for each trace that Triton spawns. It is null if the request is not traced. It holds a
// reference to the request, and deletes itself when Triton releases it.
inline TRITONSERVER_Error* new_trace(const RequestTrace& request,
                                     TRITONSERVER_InferenceTrace** trace) {
  *trace = nullptr;
  if (!request) return nullptr;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a number, unlike an object, needs no owner.
  void* const root_id = reinterpret_cast<void*>(static_cast<uintptr_t>(request.id()));
  TRITONSERVER_Error* error = TRITONSERVER_InferenceTraceTensorNew(
      trace, static_cast<TRITONSERVER_InferenceTraceLevel>(request.level()), 0, detail::on_activity,
      detail::on_tensor, [](TRITONSERVER_InferenceTrace* done, void*) { delete_trace(done); },
      root_id);
  if (error == nullptr) detail::Requests::all().add(*trace, request);
  return error;
}

}  // namespace skein::triton

#endif
