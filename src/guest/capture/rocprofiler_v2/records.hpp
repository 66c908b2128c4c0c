// The records that rocprofiler v2 hands a plugin, from ROCm 6.1 on. They are declared here because
// no distribution packages its headers. AMD wraps each number in a structure of one member.
#pragma once

#include <cstddef>
#include <cstdint>

namespace skein::plugin {

constexpr uint32_t major_version = 9;

enum class RecordKind : int32_t { profiler, tracer };

struct Header {
  RecordKind kind;
  uint64_t id;
};

enum class Domain : int32_t {
  hsa_api,
  hsa_ops,
  hip_ops,
  hip_api,
  kfd_api,
  external,
  roctx,
  hsa_events,
};
enum class Phase : int32_t { none, enter, exit };
enum MarkerOperation : uint32_t { mark, range_push, range_pop, range_start, range_stop };

struct TracerRecord {
  Header header;
  uint64_t external_id;
  Domain domain;
  uint32_t operation;
  const void* api_data;
  uint64_t correlation;
  uint64_t start;
  uint64_t end;  // 0 for a point
  uint64_t agent;
  uint64_t queue;
  uint32_t thread;
  Phase phase;
  const char* name;  // a kernel's or a marker's; may be null
};

// In the `api_data` of a call of HIP, its id and phase come before its parameters.
constexpr size_t offset_of_hip_parameters = 16;

struct CounterReading {
  uint64_t counter;
  double value;
};

// One kernel.
struct ProfilerRecord {
  Header header;
  uint64_t kernel;
  uint64_t gpu;
  uint64_t queue;
  uint64_t start;
  uint64_t end;
  const CounterReading* readings;
  uint64_t reading_count;
  uint32_t xcc_index;
  uint64_t grid_size;
  uint64_t workgroup_size;
  uint64_t lds_size;
  uint64_t scratch_size;
  uint64_t arch_vgpr_count;
  uint64_t accum_vgpr_count;
  uint64_t sgpr_count;
  uint64_t wave_size;
  uint64_t signal;
  uint32_t thread;
  uint64_t queue_index;
  uint64_t correlation;
};

static_assert(sizeof(TracerRecord) == 96 && offsetof(TracerRecord, thread) == 80);
static_assert(sizeof(ProfilerRecord) == 176 && offsetof(ProfilerRecord, grid_size) == 80);

}  // namespace skein::plugin
