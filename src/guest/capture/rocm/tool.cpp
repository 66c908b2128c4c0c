// A tool of rocprofiler-sdk: what it asks for, from start to finish.
#include <pthread.h>

#include <utility>

#include "capture/common/guard.hpp"
#include "capture/common/libraries.hpp"
#include "capture/common/sudden_exit.hpp"
#include "capture/common/ticker.hpp"
#include "capture/rocm/api_calls.hpp"
#include "capture/rocm/records.hpp"

namespace skein::rocm {
namespace {

using namespace std::chrono_literals;
using capture::guarded;
using Kind = sdk::CallbackKind;

constexpr size_t buffer_size = size_t{1} << 20;

// The SDK would wait for a full buffer, which a kill would take with it. Each process has its own.
capture::Ticker* new_flusher();

struct State {
  uint32_t version = 0;
  sdk::Functions sdk{};
  sdk::Handle context = 0;
  sdk::Handle buffer = 0;
  std::atomic<uint64_t> dropped = 0;
  ApiCalls api;
  Records records{sdk, api.calls(), api.origins()};
  Counters counters;
  // A fork in the middle of a flush would leave the child's buffer busy for ever.
  std::mutex flushing;
  capture::Ticker* flusher = new_flusher();
  std::atomic<bool> has_used_gpu = false;  // this very process

  [[nodiscard]] bool is_early() const { return version < sdk::version_of_rocm_7; }
};

State& state() {
  return capture::lasting<State>();
}

bool flush() {
  const std::scoped_lock lock(state().flushing);
  return state().sdk.flush_buffer(state().buffer) == sdk::success;
}

capture::Ticker* new_flusher() {
  return new capture::Ticker("skein-rocm", 100ms, [] {
    flush();
    skein_source_note_stop();
    return true;
  });
}

// The SDK makes its records on a thread of its own, a moment after the program has seen the work
// end.
void flush_a_moment_later() {
  state().flusher->stop();
  std::this_thread::sleep_for(5ms);
  flush();
  guarded([] { state().records.stop_waiting_for_counters(); });
}

void note_use() {
  if (state().has_used_gpu || state().has_used_gpu.exchange(true)) return;
  state().flusher->wake();
  capture::before_sudden_exit(flush_a_moment_later);
}

// The SDK starts when HIP is loaded and goes on in a child, which may be the first to use a GPU.
void follow_forks() {
  static constexpr auto unlock = [] {
    state().counters.unlock();
    state().api.unlock();
    state().records.unlock();
    state().flushing.unlock();
  };
  pthread_atfork(
      [] {
        state().flushing.lock();
        state().records.lock();
        state().api.lock();
        state().counters.lock();
      },
      unlock,
      [] {
        state().records.begin_anew();
        state().has_used_gpu = false;
        unlock();
        guarded([] { state().flusher = new_flusher(); });
      });
}

// Returns the first that is missing, or null.
const char* find_functions(sdk::Functions& functions) {
  const std::string path = capture::loaded_library("librocprofiler-sdk.so");
  capture::Lookup find(path.empty() ? RTLD_DEFAULT : dlopen(path.c_str(), RTLD_NOLOAD | RTLD_LAZY));
#define SKEIN_FIND(name) find(functions.name, "rocprofiler_" #name)
  SKEIN_FIND(create_context);
  SKEIN_FIND(start_context);
  SKEIN_FIND(create_buffer);
  SKEIN_FIND(flush_buffer);
  SKEIN_FIND(configure_buffer_tracing_service);
  SKEIN_FIND(configure_callback_tracing_service);
  SKEIN_FIND(iterate_callback_tracing_kind_operations);
  SKEIN_FIND(query_callback_tracing_kind_operation_name);
  SKEIN_FIND(query_available_agents);
  SKEIN_FIND(get_timestamp);
#undef SKEIN_FIND
  return find.missing();
}

void note_code_object(const sdk::CallbackRecord& record) {
  Records& records = state().records;
  const bool is_load = record.phase == sdk::Phase::enter;
  if (record.operation == sdk::kernel_symbol_register && is_load) {
    records.add(*static_cast<const sdk::KernelSymbol*>(record.payload));
  }
  if (record.operation != sdk::code_object_load) return;
  const auto& code_object = *static_cast<const sdk::CodeObject*>(record.payload);
  if (is_load) {
    records.add(code_object);
    note_use();
  } else if (flush()) {
    records.remove(code_object);
  }
}

// The runtime does this on a thread of its own, while the queue that needs the memory stands still.
void note_scratch(const sdk::CallbackRecord& record) {
  static skein_site site = {"scratch allocation", "hsa"};
  static constinit thread_local skein_id zone = 0;
  const auto& event = *static_cast<const sdk::ScratchEvent*>(record.payload);
  if (event.size < sizeof event || skein_source_is_stopped()) return;
  const bool allocates = record.operation == sdk::scratch_allocate;
  if (record.phase == sdk::Phase::enter) {
    zone = allocates ? skein_zone_begin(&site) : 0;
    return;
  }
  state().records.note_scratch(event, allocates, zone);
  SKEIN_ZONE_ARGS(zone, arg("bytes", event.bytes), arg("queue", event.queue));
  skein_zone_end(std::exchange(zone, 0));
}

void choose_counters(sdk::CountedDispatch dispatch, sdk::Handle* configuration,
                     uint64_t* /*user_data*/, void* /*data*/) {
  guarded([&] {
    const sdk::Handle chosen = state().counters.configuration_for(dispatch.agent);
    if (chosen != 0) state().records.expect_counters(dispatch.dispatch_id);
    *configuration = chosen;
  });
}

void on_counters(sdk::CountedDispatch dispatch, sdk::CounterReading* readings, size_t count,
                 uint64_t /*user_data*/, void* /*data*/) {
  guarded([&] {
    state().records.add_counters(dispatch.dispatch_id, state().counters.sums_of({readings, count}));
  });
}

void on_callback(sdk::CallbackRecord record, uint64_t* /*user_data*/, void* /*data*/) {
  guarded([&] {
    if (record.kind == Kind::code_object) return note_code_object(record);
    if (record.kind == Kind::scratch_memory) return note_scratch(record);
    if (record.kind >= Kind::marker_core && record.kind <= Kind::marker_name) {
      return state().api.note_marker(record);
    }
    if (state().api.note(record)) note_use();
  });
}

void on_early_callback(sdk::early::CallbackRecord record, uint64_t* user_data, void* data) {
  on_callback({.correlation = record.correlation,
               .kind = record.kind,
               .operation = record.operation,
               .phase = record.phase,
               .payload = record.payload},
              user_data, data);
}

void on_buffer(sdk::Handle /*context*/, sdk::Handle /*buffer*/, sdk::RecordHeader** headers,
               size_t count, void* /*data*/, uint64_t dropped) {
  guarded([&] { state().records.take({headers, count}, state().is_early()); });
  // The SDK's count is that of the whole run.
  const uint64_t before = state().dropped.exchange(dropped);
  skein_source_finding("dropped_gpu_ops", dropped - std::min(before, dropped),
                       "rocprofiler-sdk had no room for some records, so operations are missing.");
}

sdk::Status on_agents(int32_t /*version*/, const void** agents, size_t count, void* /*data*/) {
  guarded([&] {
    for (const void* agent : std::span(agents, count)) {
      state().records.add(*static_cast<const sdk::Agent*>(agent));
    }
  });
  return sdk::success;
}

// Returns the step that failed, or "".
std::string subscribe(State& s) {
  std::string failed;
  const auto check = [&](sdk::Status status, const char* step) {
    if (status == sdk::success || !failed.empty()) return;
    failed = std::string(step) + " gave the status " + std::to_string(status);
  };
  const sdk::Functions& sdk = s.sdk;
  check(sdk.create_context(&s.context), "creating a context");
  check(sdk.create_buffer(s.context, buffer_size, buffer_size / 4 * 3, sdk::lossless, on_buffer,
                          nullptr, &s.buffer),
        "creating a buffer");
  sdk.query_available_agents(sdk::agent_version, on_agents, sizeof(sdk::Agent), nullptr);
  using enum sdk::BufferKind;
  std::vector kinds = {dispatch, copy};
  if (s.version >= sdk::version_of_rocm_6_4) {
    kinds.push_back(s.is_early() ? sdk::early::allocation_kind : allocation);
  }
  void* const callback = s.is_early() ? reinterpret_cast<void*>(on_early_callback)
                                      : reinterpret_cast<void*>(on_callback);
  for (const sdk::BufferKind kind : kinds) {
    check(sdk.configure_buffer_tracing_service(s.context, kind, nullptr, 0, s.buffer),
          "asking for records");
  }
  for (const Kind kind : {Kind::hip_runtime, Kind::hsa_core, Kind::hsa_amd, Kind::rccl}) {
    if (kind == Kind::rccl && s.version < sdk::version_of_rocm_6_3) continue;
    const std::vector<int32_t> operations = s.api.choose(sdk, kind);
    if (operations.empty()) continue;
    check(sdk.configure_callback_tracing_service(s.context, kind, operations.data(),
                                                 operations.size(), callback, nullptr),
          "asking for calls");
  }
  for (const Kind kind : {Kind::code_object, Kind::marker_core, Kind::marker_control,
                          Kind::marker_name, Kind::scratch_memory}) {
    check(sdk.configure_callback_tracing_service(s.context, kind, nullptr, 0, callback, nullptr),
          "asking for symbols, markers and scratch memory");
  }
  s.counters.start(s.version, s.context, choose_counters, on_counters);
  if (failed.empty()) check(sdk.start_context(s.context), "starting");
  return failed;
}

int initialize(void (* /*finalize*/)(sdk::ClientId), void* /*data*/) {
  int result = -1;
  guarded([&] {
    const char* missing = find_functions(state().sdk);
    const std::string problem =
        missing != nullptr ? std::string(missing) + " is missing" : subscribe(state());
    if (problem.empty()) {
      follow_forks();
      result = 0;
    } else {
      capture::step_aside(live::SourceId::rocm,
                          "ROCm was not recorded: in rocprofiler-sdk, " + problem + ".");
    }
  });
  return result;
}

void finalize(void* /*data*/) {
  if (!state().has_used_gpu) return;
  state().flusher->stop();
  flush();
  guarded([] { state().records.stop_waiting_for_counters(); });
}

}  // namespace
}  // namespace skein::rocm

// Null declines.
extern "C" SKEIN_API const skein::rocm::sdk::Configuration* rocprofiler_configure(
    uint32_t version, const char* /*version_text*/, uint32_t /*priority*/, void* client) {
  using namespace skein;
  if (!skein_detail_recording()) return nullptr;
  skein_source_reached(live::SourceId::rocm, live::SourceStage::loaded);
  // Records of other releases have other layouts, and some are passed by value.
  if (version < rocm::sdk::version_of_rocm_6_2 || version >= rocm::sdk::first_unknown_version) {
    capture::guarded([] {
      capture::step_aside(live::SourceId::rocm,
                          "ROCm was not recorded: Skein knows rocprofiler-sdk 0.4 to 1.x, which "
                          "ROCm 6.2 to 7 have. With ROCm 6.1, use Skein's plugin for rocprofv2.");
    });
    return nullptr;
  }
  if (!capture::guarded([&] { rocm::state().version = version; })) return nullptr;
  (rocm::state().is_early() ? static_cast<rocm::sdk::early::ClientId*>(client)->name
                            : static_cast<rocm::sdk::ClientId*>(client)->name) = "Skein";
  static constexpr rocm::sdk::Configuration configuration = {sizeof configuration, rocm::initialize,
                                                             rocm::finalize};
  return &configuration;
}
