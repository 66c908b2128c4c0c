#include "capture/rocm/api_calls.hpp"

#include <algorithm>
#include <string_view>

#include "capture/markers/roctx.hpp"

namespace skein::rocm {
namespace {

// HIP makes dozens of these for each launch, and frameworks several of HIP's.
bool is_trivial(std::string_view name) {
  constexpr std::array parts = {"_get_info",
                                "_pointer_info",
                                "_profiling_",
                                "_iterate_",
                                "_index_",
                                "signal_load",
                                "signal_store",
                                "signal_silent",
                                "signal_add",
                                "signal_subtract",
                                "LastError",
                                "hipGetDevice",
                                "hipDeviceGetAttribute",
                                "hipStreamIsCapturing"};
  return std::ranges::any_of(
      parts, [&](const char* part) { return name.find(part) != std::string_view::npos; });
}

}  // namespace

std::vector<int32_t> ApiCalls::choose(const sdk::Functions& functions, sdk::CallbackKind kind) {
  std::vector<int32_t> operations;
  functions.iterate_callback_tracing_kind_operations(
      kind,
      [](sdk::CallbackKind /*kind*/, int32_t operation, void* list) {
        static_cast<std::vector<int32_t>*>(list)->push_back(operation);
        return 0;
      },
      &operations);
  std::erase_if(operations, [&](int32_t operation) {
    const char* name = nullptr;
    functions.query_callback_tracing_kind_operation_name(kind, operation, &name, nullptr);
    if (name == nullptr || is_trivial(name)) return true;
    functions_[{kind, operation}] =
        capture::function_named(name, kind == sdk::CallbackKind::hip_runtime ? "hip" : "hsa");
    return false;
  });
  return operations;
}

bool ApiCalls::note(const sdk::CallbackRecord& record) {
  const auto known = functions_.find({record.kind, record.operation});
  if (known == functions_.end()) return false;
  if (record.phase != sdk::Phase::enter) {
    capture::Calls::leave(known->second);
    return false;
  }
  calls_.enter(known->second, record.correlation);
  return known->second.may_launch;
}

// On the way out, since only then has a range its id.
void note_marker(const sdk::CallbackRecord& record) {
  if (record.phase != sdk::Phase::exit) return;
  const markers::RoctxCalls roctx = markers::roctx_calls();
  const auto& call = *static_cast<const sdk::MarkerCall*>(record.payload);
  if (record.kind == sdk::CallbackKind::marker_control) {
    if (record.operation == sdk::profiler_pause) roctx.pause();
    if (record.operation == sdk::profiler_resume) roctx.resume();
    return;
  }
  if (record.operation == sdk::mark) roctx.mark(call.text);
  if (record.operation == sdk::range_push) roctx.push(call.text);
  if (record.operation == sdk::range_pop) roctx.pop();
  if (record.operation == sdk::range_start) roctx.start(call.text, call.result);
  if (record.operation == sdk::range_stop) roctx.stop(call.range);
}

}  // namespace skein::rocm
