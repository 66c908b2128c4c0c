// The part of rocprofiler-sdk that Skein uses. It is declared here because no distribution packages
// those headers, and they need half of ROCm to compile. These are the forms of release 1 (ROCm 7),
// and `early` has those that differ in 0.4 to 0.6 (ROCm 6.2 to 6.4).
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace skein::rocm {
// The names of `--gpu-counters`, with commas between.
constexpr const char* counters_variable = "SKEIN_GPU_COUNTERS";
}  // namespace skein::rocm

namespace skein::rocm::sdk {

// 10000 * major + 100 * minor + patch
constexpr uint32_t version_of_rocm_6_2 = 400;
constexpr uint32_t version_of_rocm_6_3 = 500;
constexpr uint32_t version_of_rocm_6_4 = 600;
constexpr uint32_t version_of_rocm_7 = 10'000;
constexpr uint32_t first_unknown_version = 20'000;

using Status = int32_t;
constexpr Status success = 0;

// AMD wraps each in a structure of one member, which is passed as the member would be.
using Handle = uint64_t;

struct ClientId {
  size_t size;
  const char* name;
  uint32_t handle;
};

struct Configuration {
  size_t size;
  int (*initialize)(void (*finalize)(ClientId), void* data);
  void (*finalize)(void* data);
  void* data;
};

enum class CallbackKind : int32_t {
  hsa_core = 1,
  hsa_amd = 2,
  hip_runtime = 5,
  marker_core = 7,
  marker_control = 8,
  marker_name = 9,
  code_object = 10,
  scratch_memory = 11,
  rccl = 14,  // from 0.5
};
enum class Phase : int32_t { none, enter, exit };  // of a code object: load and unload

struct CallbackRecord {
  Handle context;
  uint64_t thread;
  uint64_t correlation;
  uint64_t external_correlation;
  uint64_t ancestor;
  CallbackKind kind;
  int32_t operation;
  Phase phase;
  void* payload;
};

enum MarkerOperation : int32_t { mark, range_push, range_pop, range_start, range_stop };
enum ControlOperation : int32_t { profiler_pause, profiler_resume };
constexpr int32_t name_hip_stream = 3;  // its second argument is the stream
enum CodeObjectOperation : int32_t { code_object_load = 1, kernel_symbol_register = 2 };

struct MarkerCall {
  uint64_t size;
  union {
    const char* text;
    uint64_t range;
  };
  uint64_t second_argument;
  uint64_t result;
};

// The payload of a call of HIP, HSA or RCCL is its own size, then a union with a structure of each
// function's parameters, and last a union for the result, which has one of these sizes.
constexpr size_t size_of_hip_result = 24;
constexpr size_t size_of_other_result = 8;

inline const std::byte* parameters_in(const void* payload) {
  return static_cast<const std::byte*>(payload) + sizeof(uint64_t);
}

inline int32_t status_in(const void* payload, size_t size_of_result) {
  int32_t status = 0;
  const uint64_t size = *static_cast<const uint64_t*>(payload);
  std::memcpy(&status, static_cast<const std::byte*>(payload) + size - size_of_result,
              sizeof status);
  return status;
}

enum ScratchOperation : int32_t { scratch_allocate = 1, scratch_free, scratch_reclaim };

struct ScratchEvent {
  uint64_t size;
  Handle agent;
  Handle queue;
  uint32_t flags;  // for one dispatch only, and the queue's alternate block, from the lowest bit
  int32_t kind;
  uint64_t dispatch_id;
  uint64_t bytes;  // at the exit of an allocation
  uint64_t slots;
};

// These two go on past what is declared.
struct CodeObject {
  uint64_t size;
  uint64_t id;
  Handle agent;
  Handle hsa_agent;
  const char* uri;
};

struct KernelSymbol {
  uint64_t size;
  uint64_t id;
  uint64_t code_object;
  const char* name;
  uint64_t kernel_object;
  uint32_t kernarg_segment_size;
  uint32_t kernarg_segment_alignment;
  uint32_t group_segment_size;
  uint32_t private_segment_size;
  uint32_t sgpr_count;
  uint32_t arch_vgpr_count;
  uint32_t accum_vgpr_count;
};

enum class BufferKind : uint32_t { copy = 10, dispatch = 11, allocation = 16 };
constexpr uint32_t tracing_category = 1;
constexpr int32_t lossless = 2;

struct RecordHeader {
  uint32_t category;
  BufferKind kind;
  void* payload;
};

// Times are on the clock of get_timestamp().
struct Dispatch {
  uint64_t size;
  BufferKind kind;
  int32_t operation;
  uint64_t correlation;
  uint64_t external_correlation;
  uint64_t thread;
  uint64_t start;
  uint64_t end;
  uint64_t info_size;
  Handle agent;
  Handle queue;
  uint64_t kernel;
  uint64_t dispatch_id;
  uint32_t private_segment_size;
  uint32_t group_segment_size;
  std::array<uint32_t, 3> workgroup;
  std::array<uint32_t, 3> grid;
};

// These three are of release 1 alone. The first is passed by value.
struct CountedDispatch {
  uint64_t size;
  uint64_t correlation;
  uint64_t external_correlation;
  uint64_t start;
  uint64_t end;
  uint64_t info_size;
  Handle agent;
  Handle queue;
  uint64_t kernel;
  uint64_t dispatch_id;
  std::array<std::byte, 88> shape_and_padding;
};

struct CounterReading {
  uint64_t instance;
  double value;
  uint64_t dispatch_id;
  uint64_t user_data;
  Handle agent;
};

constexpr int32_t counter_info_version = 1;

struct CounterInfo {
  Handle id;
  const char* name;
  const char* description;
  const char* block;
  const char* expression;
  uint8_t flags;
};

enum CopyOperation : int32_t { host_to_host = 1, host_to_device, device_to_host, device_to_device };

struct Copy {
  uint64_t size;
  BufferKind kind;
  int32_t operation;
  uint64_t correlation;
  uint64_t external_correlation;
  uint64_t thread;
  uint64_t start;
  uint64_t end;
  Handle to_agent;
  Handle from_agent;
  uint64_t bytes;
};

enum AllocationOperation : int32_t { allocate = 1, allocate_virtual, release, release_virtual };

struct Allocation {
  uint64_t size;
  BufferKind kind;
  int32_t operation;
  uint64_t correlation;
  uint64_t external_correlation;
  uint64_t ancestor;
  uint64_t thread;
  uint64_t start;
  uint64_t end;
  Handle agent;
  uint64_t address;
  uint64_t bytes;
};

constexpr int32_t agent_version = 1;
constexpr int32_t gpu_agent = 2;

struct Agent {
  uint64_t size;
  Handle id;
  int32_t type;
  std::array<std::byte, 172> properties;
  uint64_t gpu_id;  // the kernel driver's, and so the same in every process
  std::array<std::byte, 48> limits_and_lists;
  const char* name;  // "gfx950"
  const char* vendor_name;
  const char* product_name;
  const char* model_name;
  uint32_t node_id;
  int32_t logical_node_id;
  int32_t index_in_type;
};

static_assert(sizeof(CallbackRecord) == 64 && offsetof(MarkerCall, result) == 24);
static_assert(offsetof(CodeObject, uri) == 32 && offsetof(KernelSymbol, accum_vgpr_count) == 64);
static_assert(offsetof(Dispatch, agent) == 64 && offsetof(Dispatch, grid) == 116);
static_assert(offsetof(Copy, bytes) == 72 && offsetof(Allocation, bytes) == 80);
static_assert(offsetof(Agent, gpu_id) == 192 && offsetof(Agent, index_in_type) == 288);
static_assert(offsetof(ScratchEvent, bytes) == 40 && sizeof(CountedDispatch) == 168);

namespace early {

struct ClientId {
  const char* name;
  uint32_t handle;
};

struct CallbackRecord {
  Handle context;
  uint64_t thread;
  uint64_t correlation;
  uint64_t external_correlation;
  CallbackKind kind;
  int32_t operation;
  Phase phase;
  void* payload;
};

// From 0.6. Release 1 dropped a kind before this one.
constexpr auto allocation_kind = BufferKind{17};

struct Allocation {
  uint64_t size;
  BufferKind kind;
  int32_t operation;
  uint64_t correlation;
  uint64_t external_correlation;
  uint64_t thread;
  uint64_t start;
  uint64_t end;
  Handle agent;
  uint64_t address;
  uint64_t bytes;
};

using Callback = void (*)(CallbackRecord record, uint64_t* user_data, void* data);

}  // namespace early

using Callback = void (*)(CallbackRecord record, uint64_t* user_data, void* data);
using BufferCallback = void (*)(Handle context, Handle buffer, RecordHeader** headers, size_t count,
                                void* data, uint64_t dropped);
using AgentCallback = Status (*)(int32_t version, const void** agents, size_t count, void* data);
using OperationCallback = int (*)(CallbackKind kind, int32_t operation, void* data);

// Each is "rocprofiler_" and its name.
struct Functions {
  Status (*create_context)(Handle* context);
  Status (*start_context)(Handle context);
  Status (*create_buffer)(Handle context, size_t size, size_t watermark, int32_t policy,
                          BufferCallback callback, void* data, Handle* buffer);
  Status (*flush_buffer)(Handle buffer);
  Status (*configure_buffer_tracing_service)(Handle context, BufferKind kind,
                                             const int32_t* operations, size_t count,
                                             Handle buffer);
  Status (*configure_callback_tracing_service)(Handle context, CallbackKind kind,
                                               const int32_t* operations, size_t count,
                                               void* callback, void* data);  // either Callback
  Status (*iterate_callback_tracing_kind_operations)(CallbackKind kind, OperationCallback callback,
                                                     void* data);
  Status (*query_callback_tracing_kind_operation_name)(CallbackKind kind, int32_t operation,
                                                       const char** name, uint64_t* size);
  Status (*query_available_agents)(int32_t version, AgentCallback callback, size_t agent_size,
                                   void* data);
  Status (*get_timestamp)(uint64_t* now);
};

using CounterChoice = void (*)(CountedDispatch dispatch, Handle* configuration, uint64_t* user_data,
                               void* data);
using CounterCallback = void (*)(CountedDispatch dispatch, CounterReading* readings, size_t count,
                                 uint64_t user_data, void* data);
using CounterListCallback = Status (*)(Handle agent, Handle* counters, size_t count, void* data);

// Likewise, in release 1.
struct CounterFunctions {
  Status (*configure_callback_dispatch_counting_service)(Handle context, CounterChoice choose,
                                                         void* choice_data, CounterCallback take,
                                                         void* data);
  Status (*iterate_agent_supported_counters)(Handle agent, CounterListCallback callback,
                                             void* data);
  Status (*query_counter_info)(Handle counter, int32_t version, void* info);
  Status (*create_counter_config)(Handle agent, const Handle* counters, size_t count,
                                  Handle* configuration);
  Status (*query_record_counter_id)(uint64_t instance, Handle* counter);
};

}  // namespace skein::rocm::sdk
