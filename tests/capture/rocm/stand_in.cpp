#include "stand_in.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "capture/clock/host_clock.hpp"

namespace stand_in {
namespace {

struct Service {
  std::set<int32_t> operations;  // empty: all
  void* callback;
};

struct State {
  std::recursive_mutex mutex;
  uint32_t version = 0;
  std::vector<Agent> agents;
  const Configuration* tool = nullptr;
  bool is_started = false;
  std::map<CallbackKind, Service> services;
  std::set<BufferKind> kinds;
  BufferCallback deliver = nullptr;
  size_t watermark = 0;
  std::vector<std::pair<BufferKind, std::string>> records;
  uint64_t dropped = 0;  // never reset, as in the SDK
  uint64_t correlation = 0;
  const std::map<CallbackKind, std::vector<const char*>> names = {
      {CallbackKind::hip_runtime, {"hipLaunchKernel", "hipMemcpy", "hipMalloc", "hipGetLastError"}},
      {CallbackKind::hsa_amd, {"hsa_amd_memory_async_copy"}},
      {CallbackKind::hsa_core, {"hsa_signal_load_relaxed"}}};
};
State& state = *new State;  // still in use during exit

}  // namespace

void start(uint32_t version, std::vector<Agent> agents) {
  state.agents = std::move(agents);
  void* library = dlopen(std::getenv("ROCP_TOOL_LIBRARIES"), RTLD_LAZY);
  using Configure = const Configuration* (*)(uint32_t, const char*, uint32_t, void*);
  state.version = version;
  ClientId client{sizeof client};
  early::ClientId early_client{.handle = 7};
  state.tool = reinterpret_cast<Configure>(dlsym(library, "rocprofiler_configure"))(
      version, "", 0, is_early() ? static_cast<void*>(&early_client) : &client);
  if (early_client.handle != 7) std::abort();
  if (state.tool == nullptr || state.tool->initialize(nullptr, state.tool->data) != 0) return;
  std::atexit([] { state.tool->finalize(state.tool->data); });
}

bool is_early() {
  return state.version < version_of_rocm_7;
}

uint64_t now() {
  return skein::clock::host_now_ns() + 3'600'000'000'000;
}

void notify(CallbackKind kind, int32_t operation, Phase phase, void* payload,
            uint64_t correlation) {
  const auto service = state.services.find(kind);
  if (!state.is_started || service == state.services.end()) return;
  const auto& [operations, callback] = service->second;
  if (!operations.empty() && !operations.contains(operation)) return;
  const auto tell = [&, function = callback]<class Record>(Record record) {
    record.correlation = correlation;
    record.kind = kind;
    record.operation = operation;
    record.phase = phase;
    record.payload = payload;
    reinterpret_cast<void (*)(Record, uint64_t*, void*)>(function)(record, nullptr, nullptr);
  };
  is_early() ? tell(early::CallbackRecord{}) : tell(CallbackRecord{});
}

void call(CallbackKind kind, int32_t operation, const std::function<void(uint64_t)>& inside) {
  const uint64_t correlation = ++state.correlation;
  notify(kind, operation, Phase::enter, nullptr, correlation);
  if (inside) inside(correlation);
  notify(kind, operation, Phase::exit, nullptr, correlation);
}

void add(BufferKind kind, const void* record, size_t size) {
  const std::scoped_lock lock(state.mutex);
  if (!state.is_started || !state.kinds.contains(kind)) return;
  state.records.emplace_back(kind, std::string(static_cast<const char*>(record), size));
  if (state.records.size() * size >= state.watermark) flush();
}

void drop(uint64_t records) {
  const std::scoped_lock lock(state.mutex);
  state.dropped += records;
}

void flush() {
  const std::scoped_lock lock(state.mutex);
  if (state.records.empty()) return;
  std::vector<RecordHeader> headers;
  std::vector<RecordHeader*> pointers;
  headers.reserve(state.records.size());
  pointers.reserve(state.records.size());
  for (auto& [kind, bytes] : state.records) {
    pointers.push_back(&headers.emplace_back(RecordHeader{tracing_category, kind, bytes.data()}));
  }
  state.deliver(1, 1, pointers.data(), pointers.size(), nullptr, state.dropped);
  state.records.clear();
}

#pragma GCC visibility push(default)
extern "C" {

Status rocprofiler_create_context(Handle* context) {
  *context = 1;
  return success;
}

Status rocprofiler_start_context(Handle /*context*/) {
  state.is_started = true;
  return success;
}

Status rocprofiler_create_buffer(Handle /*context*/, size_t /*size*/, size_t watermark,
                                 int32_t /*policy*/, BufferCallback callback, void* /*data*/,
                                 Handle* buffer) {
  state.deliver = callback;
  state.watermark = watermark;
  *buffer = 1;
  return success;
}

Status rocprofiler_flush_buffer(Handle /*buffer*/) {
  flush();
  return success;
}

Status rocprofiler_configure_buffer_tracing_service(Handle /*context*/, BufferKind kind,
                                                    const int32_t* /*operations*/, size_t /*count*/,
                                                    Handle /*buffer*/) {
  const bool is_known = kind == BufferKind::dispatch || kind == BufferKind::copy;
  if (!is_known && state.version < version_of_rocm_6_4) return 1;
  state.kinds.insert(kind);
  return success;
}

Status rocprofiler_configure_callback_tracing_service(Handle /*context*/, CallbackKind kind,
                                                      const int32_t* operations, size_t count,
                                                      void* callback, void* /*data*/) {
  state.services[kind] = {{operations, operations + count}, callback};
  return success;
}

Status rocprofiler_iterate_callback_tracing_kind_operations(CallbackKind kind,
                                                            OperationCallback callback,
                                                            void* data) {
  for (size_t i = 0; i < state.names.at(kind).size(); ++i)
    callback(kind, static_cast<int32_t>(i), data);
  return success;
}

Status rocprofiler_query_callback_tracing_kind_operation_name(CallbackKind kind, int32_t operation,
                                                              const char** name,
                                                              uint64_t* /*size*/) {
  *name = state.names.at(kind).at(operation);
  return success;
}

Status rocprofiler_query_available_agents(int32_t version, AgentCallback callback, size_t /*size*/,
                                          void* data) {
  std::vector<const void*> pointers;
  pointers.reserve(state.agents.size());
  for (const Agent& agent : state.agents) pointers.push_back(&agent);
  return callback(version, pointers.data(), pointers.size(), data);
}

Status rocprofiler_get_timestamp(uint64_t* time) {
  *time = now();
  return success;
}
}
#pragma GCC visibility pop

}  // namespace stand_in
