#include "capture/rocm/api_calls.hpp"

#include <algorithm>
#include <string_view>

#include "capture/common/arguments.hpp"
#include "capture/markers/roctx.hpp"
#include "capture/rocm/loaded_function.hpp"

namespace skein::rocm {
namespace {

// HIP makes dozens of these for each launch, and frameworks several of HIP's. All functions of HIP
// whose result is no hipError_t are among them.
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
                                "hipStreamIsCapturing",
                                "hipGetError",
                                "hipApiName",
                                "hipKernelNameRef",
                                "hipCreateChannelDesc",
                                "hipGetStreamDeviceId",
                                "hsa_status_string"};
  return std::ranges::any_of(
      parts, [&](const char* part) { return name.find(part) != std::string_view::npos; });
}

const char* category_of(sdk::CallbackKind kind) {
  if (kind == sdk::CallbackKind::rccl) return "rccl";
  return kind == sdk::CallbackKind::hip_runtime ? "hip" : "hsa";
}

// These two are empty if the status is no failure.
std::string hip_error_named(int32_t status) {
  constexpr int32_t not_ready = 600;
  if (status == 0 || status == not_ready) return "";
  static auto* const name_of =
      loaded_function<const char*(int32_t)>("libamdhip64.so", "hipGetErrorName");
  const char* const name = name_of != nullptr ? name_of(status) : nullptr;
  return name != nullptr ? name : "hipError_t " + std::to_string(status);
}

// HSA has only sentences, each of which begins with the name.
std::string hsa_error_named(int32_t status) {
  if (status == 0) return "";
  static auto* const describe =
      loaded_function<int32_t(int32_t, const char**)>("libhsa-runtime64.so", "hsa_status_string");
  const char* text = nullptr;
  if (describe == nullptr || describe(status, &text) != 0 || text == nullptr)
    return "hsa_status_t " + std::to_string(status);
  const std::string_view name(text, std::strcspn(text, ": "));
  return name.starts_with("HSA_STATUS_ERROR") ? std::string(name) : "";
}

std::string error_of(std::string_view function, const sdk::CallbackRecord& record) {
  if (record.kind == sdk::CallbackKind::hip_runtime)
    return hip_error_named(sdk::status_in(record.payload, sdk::size_of_hip_result));
  const int32_t status = sdk::status_in(record.payload, sdk::size_of_other_result);
  if (record.kind == sdk::CallbackKind::rccl) {
    const char* const name = Rccl::error_named(status);
    return name != nullptr ? name : "";
  }
  // Most functions of signals give a value.
  const bool has_status = function.find("_signal_") == std::string_view::npos ||
                          function.ends_with("_create") || function.ends_with("_destroy");
  return has_status ? hsa_error_named(status) : "";
}

// The outermost call of this thread that sends work, while it is open.
struct Sender {
  const void* function;
  Origins::Stream stream;
  std::optional<Collective> collective;
};
constinit thread_local Sender sender{};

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
    const Rccl::Function* const of_rccl = Rccl::function_named(name);
    if (kind == sdk::CallbackKind::rccl && of_rccl == nullptr) return true;
    functions_[{kind, operation}] = {capture::function_named(name, category_of(kind)),
                                     parameters_of(name, Layout::of_sdk), of_rccl,
                                     std::string_view(name).ends_with("_spt")};
    return false;
  });
  return operations;
}

bool ApiCalls::note(const sdk::CallbackRecord& record) {
  const auto known = functions_.find({record.kind, record.operation});
  if (known == functions_.end()) return false;
  if (record.phase != sdk::Phase::enter) {
    leave(known->second, record);
    return false;
  }
  enter(known->second, record);
  return known->second.call.may_launch;
}

// Streams and communicators are followed in a pause too, since work after it uses them.
void ApiCalls::enter(Function& function, const sdk::CallbackRecord& record) {
  const std::byte* const parameters = sdk::parameters_in(record.payload);
  const skein_id zone =
      calls_.enter(function.call, record.correlation) ? capture::Calls::open_zone() : 0;
  if (function.of_rccl != nullptr) return rccl_.enter(*function.of_rccl, parameters, zone);
  if (function.call.sends_work || sender.function != nullptr) note_origin(function, record);
  if (zone != 0 && !function.parameters.empty()) add_arguments(function, parameters);
}

void ApiCalls::leave(const Function& function, const sdk::CallbackRecord& record) {
  if (sender.function == &function) sender = {};
  const std::string_view name = function.call.site.name;
  const std::string error = error_of(name, record);
  capture::Calls::leave(function.call, error.empty() ? nullptr : error.c_str());

  const std::byte* const parameters = sdk::parameters_in(record.payload);
  if (function.of_rccl != nullptr) rccl_.leave(*function.of_rccl, parameters, !error.empty());
  if (name == "hipStreamDestroy")
    origins_.forget_stream(std::get<uint64_t>(function.parameters[0].value_in(parameters)));
}

// Work comes with the id of the innermost call, which may be one that HIP has made to HSA.
void ApiCalls::note_origin(const Function& function, const sdk::CallbackRecord& record) {
  if (sender.function == nullptr) {
    if (function.parameters.empty()) return;
    const auto given = std::ranges::find_if(function.parameters, &Parameter::is_stream);
    const uint64_t handle =
        given == function.parameters.end()
            ? 0
            : std::get<uint64_t>(given->value_in(sdk::parameters_in(record.payload)));
    sender = {&function, origins_.stream_of(handle, function.is_per_thread)};
    if (std::string_view(function.call.site.name).find("Kernel") != std::string_view::npos)
      sender.collective = Rccl::take_launched(handle);
  }
  origins_.note(record.correlation, sender.stream, sender.collective);
}

void ApiCalls::add_arguments(const Function& function, const std::byte* parameters) {
  std::array<Parameter::Value, 10> values;
  capture::Arguments arguments;
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const Parameter& parameter = function.parameters[i];
    Parameter::Value& value = values.at(i) = parameter.value_in(parameters);
    if (parameter.is_stream()) {
      value =
          origins_.name_of(origins_.stream_of(std::get<uint64_t>(value), function.is_per_thread));
    }
    std::visit([&](const auto& held) { arguments.add(parameter.name.c_str(), held); }, value);
  }
  skein_zone_args(capture::Calls::open_zone(), arguments.data());
}

void ApiCalls::lock() {
  calls_.lock();
  origins_.lock();
  rccl_.lock();
}

void ApiCalls::unlock() {
  rccl_.unlock();
  origins_.unlock();
  calls_.unlock();
}

// On the way out, since only then has a range its id.
void ApiCalls::note_marker(const sdk::CallbackRecord& record) {
  if (record.phase != sdk::Phase::exit) return;
  const markers::RoctxCalls roctx = markers::roctx_calls();
  const auto& call = *static_cast<const sdk::MarkerCall*>(record.payload);
  if (record.kind == sdk::CallbackKind::marker_name) {
    if (record.operation == sdk::name_hip_stream && call.text != nullptr)
      origins_.name_stream(call.second_argument, call.text);
    return;
  }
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
