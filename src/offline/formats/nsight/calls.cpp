// The calls of CUDA, of the operating system and of other libraries, as zones.
#include <fmt/core.h>

#include "formats/nsight/reading.hpp"
#include "model/vocabulary.hpp"
#include "model/words.hpp"

namespace skein::nsight {
namespace {

// The rows of this class repeat a call, to give it a stack.
constexpr int64_t backtrace_class = 67;
// cudaErrorNotReady, which is how a query says "not yet".
constexpr int64_t not_ready = 600;

struct CudaError {
  int64_t code;
  std::string_view runtime;  // after "cudaError"
  std::string_view driver;   // after "CUDA_ERROR_"
};

constexpr auto cuda_errors = std::to_array<CudaError>({
    {1, "InvalidValue", "INVALID_VALUE"},
    {2, "MemoryAllocation", "OUT_OF_MEMORY"},
    {3, "InitializationError", "NOT_INITIALIZED"},
    {4, "CudartUnloading", "DEINITIALIZED"},
    {9, "InvalidConfiguration", ""},
    {35, "InsufficientDriver", ""},
    {98, "InvalidDeviceFunction", ""},
    {100, "NoDevice", "NO_DEVICE"},
    {101, "InvalidDevice", "INVALID_DEVICE"},
    {201, "DeviceUninitialized", "INVALID_CONTEXT"},
    {209, "NoKernelImageForDevice", "NO_BINARY_FOR_GPU"},
    {400, "InvalidResourceHandle", "INVALID_HANDLE"},
    {500, "SymbolNotFound", "NOT_FOUND"},
    {700, "IllegalAddress", "ILLEGAL_ADDRESS"},
    {701, "LaunchOutOfResources", "LAUNCH_OUT_OF_RESOURCES"},
    {702, "LaunchTimeout", "LAUNCH_TIMEOUT"},
    {704, "PeerAccessAlreadyEnabled", "PEER_ACCESS_ALREADY_ENABLED"},
    {710, "Assert", "ASSERT"},
    {716, "MisalignedAddress", "MISALIGNED_ADDRESS"},
    {719, "LaunchFailure", "LAUNCH_FAILED"},
    {801, "NotSupported", "NOT_SUPPORTED"},
    {900, "StreamCaptureUnsupported", "STREAM_CAPTURE_UNSUPPORTED"},
    {999, "Unknown", "UNKNOWN"},
});

std::string error_name(int64_t code, bool is_of_driver) {
  const auto* const known = std::ranges::find(cuda_errors, code, &CudaError::code);
  if (known == cuda_errors.end() || (is_of_driver && known->driver.empty()))
    return fmt::format("CUDA error {}", code);
  return is_of_driver ? fmt::format("CUDA_ERROR_{}", known->driver)
                      : fmt::format("cudaError{}", known->runtime);
}

struct CudaFunction {
  std::string name;
  bool is_of_driver = false;
  bool may_launch = false;
  bool waits = false;
};

// CUPTI ends a name with the release that brought the function, as in "cudaMalloc_v3020". The
// other endings tell variants of one function.
CudaFunction cuda_function(std::string_view name) {
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  if (name.size() - digits >= 4 && name.substr(0, digits).ends_with("_v"))
    name = name.substr(0, digits - 2);
  for (const std::string_view ending : {"_ptsz", "_ptds", "_v2"}) {
    if (name.ends_with(ending)) name.remove_suffix(ending.size());
  }
  return {std::string(name), !name.starts_with("cuda"),
          !has_any(name, {"Get", "Query", "IsCapturing", "Create", "Destroy", "SetDevice", "Peek",
                          "EventRecord"}),
          role_of({name}) == Role::wait};
}

void read_cuda_calls(Reading& reading, const std::string& table, CallChains& chains) {
  RecentById<CudaFunction> functions;
  Import& import = reading.import;
  reading.tables.read(
      table,
      {"start", "end", "globalTid", "nameId", "correlationId", "returnValue", "callchainId",
       "eventClass"},
      [&](Row row) {
        const CudaFunction& function = functions.get(
            row.integer(3), [&] { return cuda_function(reading.strings[row.integer(3)]); });
        const Correlation launch =
            function.may_launch ? reading.entities.correlation(row.integer(2), row.integer(4)) : 0;
        const StackId stack = chains[row.integer(6)];
        if (launch != 0 && stack != StackId{}) import.add_launch_stack(launch, stack);
        if (function.waits) {
          reading.waits.add(
              {row.integer(2), null, row.integer(0), row.duration(0), stack, WaitReason::gpu});
        }
        if (row.integer(7) == backtrace_class) return;

        const bool has_failed = row.count(5) != 0 && row.integer(5) != not_ready;
        const std::string error =
            has_failed ? error_name(row.integer(5), function.is_of_driver) : "";
        const Arg failure = {error_argument, std::string_view(error)};
        import.add_zone({import.new_id(),
                         reading.entities.thread(row.integer(2)),
                         {function.name, function.is_of_driver ? "cuda_driver" : "cuda_runtime"},
                         row.integer(0),
                         row.duration(0),
                         false,
                         Args(&failure, has_failed ? 1 : 0)},
                        launch);
      });
}

// The driver and most libraries keep threads that only wait, which must not look like the program's
// work. So this follows CUDA's calls, and a thread that has made none is taken for such a one.
void read_os_calls(Reading& reading) {
  CallChains chains("OSRT_CALLCHAINS", reading.tables, reading.strings, reading.import);
  RecentById<std::optional<WaitReason>> reasons;
  const Catalog& catalog = reading.import.catalog;
  const size_t cuda_threads = catalog.threads.size();
  const auto is_helper = [&](Key thread) {
    return cuda_threads > 0 && catalog.threads.index_of(thread) >= cuda_threads &&
           catalog.threads.at(thread).tid != catalog.process_of(thread).pid;
  };
  reading.tables.read(
      "OSRT_API", {"start", "end", "globalTid", "nameId", "callchainId"}, [&](Row row) {
        const std::string_view name = reading.strings[row.integer(3)];
        const Key thread = reading.entities.thread(row.integer(2));
        const std::optional<WaitReason> reason =
            reasons.get(row.integer(3), [&] { return reason_of_os_call(name); });
        reading.import.add_zone({reading.import.new_id(),
                                 thread,
                                 {name, reason && is_helper(thread) ? "os:idle" : "os"},
                                 row.integer(0),
                                 row.duration(0)},
                                0);
        reading.waits.add({row.integer(2), row.integer(3), row.integer(0), row.duration(0),
                           chains[row.integer(4)], reason});
      });
}

// Empty unless the table has calls, which need nothing but a name, a thread and times.
std::string category_of_table(std::string_view table) {
  if (table.ends_with("_OVERHEAD")) return "profiler";
  if (table.starts_with("CUPTI_ACTIVITY_KIND_OPENACC")) return "openacc";
  const bool has_calls = (table.ends_with("_API") && table != "OSRT_API") || table == "SYSCALL" ||
                         std::ranges::any_of(Words{"CUBLAS_", "CUDNN_", "OPENMP_", "UCP_", "NCCL_"},
                                             [&](auto start) { return table.starts_with(start); });
  std::string category(has_calls ? table.substr(0, table.find('_')) : "");
  for (char& c : category) c = is_capital(c) ? static_cast<char>(c - 'A' + 'a') : c;
  return category;
}

void read_library_calls(Reading& reading) {
  Tables& tables = reading.tables;
  for (const auto& [table, rows] : tables.sizes()) {
    const std::string category = category_of_table(table);
    if (category.empty() || !tables.has_column(table, "end") ||
        !tables.has_column(table, "globalTid") ||
        !(tables.has_column(table, "nameId") || tables.has_column(table, "textId")))
      continue;
    tables.read(table, {"start", "end", "globalTid", "nameId|textId"}, [&](Row row) {
      const Nanos duration = row.integer(1) == null ? 0 : row.duration(0);
      reading.import.add_zone({reading.import.new_id(),
                               reading.entities.thread(row.integer(2)),
                               {reading.strings[row.integer(3)], category},
                               row.integer(0),
                               duration},
                              0);
    });
  }
}

}  // namespace

void read_calls(Reading& reading) {
  CallChains chains("CUDA_CALLCHAINS", reading.tables, reading.strings, reading.import);
  for (const std::string table : {"CUPTI_ACTIVITY_KIND_RUNTIME", "CUPTI_ACTIVITY_KIND_DRIVER"})
    read_cuda_calls(reading, table, chains);
  read_os_calls(reading);
  read_library_calls(reading);
}

}  // namespace skein::nsight
