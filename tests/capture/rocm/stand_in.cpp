#include "stand_in.hpp"

#include <dlfcn.h>

#include <algorithm>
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
      {CallbackKind::hip_runtime,
       {"hipLaunchKernel", "hipMemcpy", "hipMalloc", "hipGetLastError", "hipMemcpyAsync",
        "hipLaunchKernel_spt", "hipStreamQuery", "hipStreamDestroy", "hipLaunchByPtr"}},
      {CallbackKind::hsa_amd, {"hsa_amd_memory_async_copy"}},
      {CallbackKind::hsa_core,
       {"hsa_signal_load_relaxed", "hsa_signal_wait_relaxed", "hsa_queue_create"}},
      {CallbackKind::rccl,
       {"ncclAllReduce", "ncclAllGather", "ncclAllToAll", "ncclSend", "ncclRecv", "ncclGroupStart",
        "ncclGroupEnd", "ncclCommInitRank", "ncclCommSplit", "ncclCommCount"}}};
  CounterChoice choose_counters = nullptr;
  CounterCallback take_counters = nullptr;
  std::vector<Handle> counters;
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

void call(std::string_view function, const Given& given,
          const std::function<void(uint64_t)>& inside) {
  for (const auto& [kind, names] : state.names) {
    const auto operation = static_cast<int32_t>(std::ranges::find(names, function) - names.begin());
    if (operation == std::ssize(names)) continue;
    struct {
      uint64_t size;
      decltype(Given::parameters) parameters;
      std::array<int32_t, 6> result;
    } payload = {kind == CallbackKind::hip_runtime ? 184U : 168U, given.parameters};
    const uint64_t correlation = ++state.correlation;
    notify(kind, operation, Phase::enter, &payload, correlation);
    if (inside) inside(correlation);
    payload.result[0] = given.status;
    return notify(kind, operation, Phase::exit, &payload, correlation);
  }
  std::abort();
}

std::function<void()> count(Handle agent, uint64_t dispatch_id) {
  const CountedDispatch dispatch = {
      .size = sizeof dispatch, .agent = agent, .dispatch_id = dispatch_id};
  Handle configuration = 0;
  if (state.choose_counters != nullptr)
    state.choose_counters(dispatch, &configuration, nullptr, nullptr);
  return [=] {
    if (configuration == 0) return;
    std::vector<CounterReading> readings;
    for (const Handle counter : state.counters) {
      for (const uint64_t instance : {0, 1})
        readings.push_back({counter << 48 | instance, static_cast<double>(counter * dispatch_id)});
    }
    state.take_counters(dispatch, readings.data(), readings.size(), 0, nullptr);
  };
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
  if (kind == CallbackKind::rccl && state.version < version_of_rocm_6_3) return 1;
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

Status rocprofiler_configure_callback_dispatch_counting_service(Handle /*context*/,
                                                                CounterChoice choose,
                                                                void* /*choice_data*/,
                                                                CounterCallback take,
                                                                void* /*data*/) {
  state.choose_counters = choose;
  state.take_counters = take;
  return success;
}

Status rocprofiler_iterate_agent_supported_counters(Handle agent, CounterListCallback callback,
                                                    void* data) {
  std::array<Handle, 3> all = {1, 2, 3};
  return callback(agent, all.data(), all.size(), data);
}

Status rocprofiler_query_counter_info(Handle counter, int32_t /*version*/, void* info) {
  constexpr std::array names = {"SQ_WAVES", "FETCH_SIZE", "WRITE_SIZE"};
  *static_cast<CounterInfo*>(info) = {counter, names.at(counter - 1)};
  return success;
}

// This GPU can count two at once.
Status rocprofiler_create_counter_config(Handle /*agent*/, const Handle* counters, size_t size,
                                         Handle* configuration) {
  if (size > 2) return 1;
  state.counters.assign(counters, counters + size);
  *configuration = 1;
  return success;
}

Status rocprofiler_query_record_counter_id(uint64_t instance, Handle* counter) {
  *counter = instance >> 48;
  return success;
}

// NOLINTBEGIN(readability-identifier-naming): AMD's names
const char* hipGetErrorName(int32_t status) {
  return status == 2 ? "hipErrorOutOfMemory" : "hipErrorUnknown";
}

int32_t hsa_status_string(int32_t /*status*/, const char** text) {
  *text = "HSA_STATUS_ERROR_OUT_OF_RESOURCES: The runtime failed to allocate.";
  return 0;
}

int32_t ncclCommCount(uint64_t /*comm*/, int32_t* ranks) {
  call("ncclCommCount");
  *ranks = 2;
  return 0;
}

int32_t ncclCommUserRank(uint64_t /*comm*/, int32_t* rank) {
  *rank = 1;
  return 0;
}
// NOLINTEND(readability-identifier-naming)
}
#pragma GCC visibility pop

}  // namespace stand_in
