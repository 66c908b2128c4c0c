// What libskein offers the libraries in src/guest/capture/ beyond its public API. Programs do not
// call these, but one may bring an older libskein than the sources', so they too only ever grow. A
// source that needs more than that library has is not loaded.
//
// Any thread may call them. They copy what they are given, and a source need not
// know when sessions open and close. Times are CLOCK_MONOTONIC nanoseconds.
#pragma once

#include <skein/abi.h>

#include <cstdint>

#include "live/gpu_kinds.hpp"
#include "live/meetings.hpp"
#include "live/sources.hpp"

namespace skein::source {

struct Device {
  const char* api;  // "Vulkan"
  const char* name;
  uint64_t identity;  // equal for one physical device in every process
};

struct Queue {
  Device device;
  const char* name;
  uint64_t number;  // unique among the process's queues
};

// What is known of a kernel beyond its name.
struct Symbol {
  const char* code_object;   // its address, or ""
  const skein_arg* figures;  // unsigned, under rocpd's names for them; may be null
};

// Something that ran on a queue.
struct Work {
  const Queue* queue;
  const char* name;
  int64_t start_ns;
  int64_t end_ns;
  skein_id launch;        // the zone of the call that sent it, or 0 if that was not recorded
  const skein_arg* args;  // may be null
  skein_id submitted;     // what skein_source_gpu_submitted() gave for it, or 0
  const Symbol* symbol;   // if set, `name` is mangled, and the collector demangles it
  bool unfinished;        // a range whose end never came
};

// The call that put an operation into a graph.
struct Capture {
  skein_id call;
  uint64_t stack;  // what skein_source_stack_of() gave in that call
};

// What had been sent to a queue by some time on the host. The queue's names are not needed.
struct QueuePoint {
  const Queue* queue;
  int64_t time_ns;
};

// One call of a device's allocator, told afterwards.
struct Allocation {
  const char* pool;
  bool is_free;
  uint64_t address;
  uint64_t bytes;
  int64_t time_ns;
  skein_id call;  // its zone, which tells the thread; 0 for the calling thread
};

// Data that moves between ranks.
struct Transfer {
  static constexpr uint64_t no_bytes = UINT64_MAX;

  live::TransferRole role;
  int32_t peer;  // or the root of a collective, which is negative if there is none
  int32_t tag;
  uint64_t bytes;
  skein_id meeting_point;  // 0 for no link
  skein_text communicator;
};

}  // namespace skein::source

extern "C" {

// One finished operation. `bytes` is 0 where it has no size or the size is unknown.
SKEIN_API void skein_source_gpu_op(const skein::source::Work* work, skein::live::GpuOpKind kind,
                                   uint64_t bytes);

// The same for what may be a node of a graph, whose launch is the call that replayed the graph.
SKEIN_API void skein_source_gpu_node(const skein::source::Work* work, skein::live::GpuOpKind kind,
                                     uint64_t bytes, const skein::source::Capture* capture);

// Inside a call that launches work, with that call's zone. It may take the thread's call stack,
// which the operations of that launch then have. Stacks take a fixed share of the time at most.
// capture::Calls does this by itself.
SKEIN_API void skein_source_launches(skein_id zone);
// The key of the stack that was taken for a recent launch, or 0.
SKEIN_API uint64_t skein_source_stack_of(skein_id launch);

// What is sent to the waiter's queue from its time on starts only when the awaited is done.
SKEIN_API void skein_source_queue_wait(const skein::source::QueuePoint* waiter,
                                       const skein::source::QueuePoint* awaited);

// A value that a counter of this process had earlier. Those of one name must come in order of time.
SKEIN_API void skein_source_counter(const char* name, int64_t time_ns, int64_t value);

// Work is on its way to the GPU, and needs no times yet. It stays in the trace as an unfinished
// range until an operation or a range is given with the id that this returns.
SKEIN_API skein_id skein_source_gpu_submitted(const skein::source::Work* work);

// A range that contains operations.
SKEIN_API void skein_source_gpu_range(const skein::source::Work* work,
                                      skein::live::GpuRangeKind kind);

SKEIN_API void skein_source_allocation(const skein::source::Allocation* call);

// These give a zone, or a new mark, the arguments of the transfer and its half of a link. That is
// one short record, where the public functions would write several times as much.
SKEIN_API void skein_source_transfer_args(skein_id zone, const skein::source::Transfer* transfer);
SKEIN_API void skein_source_transfer_mark(skein_site* site,
                                          const skein::source::Transfer* transfer);

// Cheap enough to repeat for every event.
SKEIN_API void skein_source_reached(skein::live::SourceId id, skein::live::SourceStage stage);

// The device's counter read `ticks` at `host_ns`, and times mapped since the previous point are
// within `error_ns` of the truth. A trace reports the largest such bound for each device.
SKEIN_API void skein_source_clock_point(const skein::source::Device* device, uint64_t ticks,
                                        int64_t host_ns, int64_t error_ns);

// Counts an irregularity, unless `count` is 0. `kind` is a stable snake_case word. `detail` is a
// sentence with the cause and any remedy; findings add up when both are equal, so keep varying
// figures out of it.
SKEIN_API void skein_source_finding(const char* kind, uint64_t count, const char* detail);

// The process's GPU work was not being recorded. The source says why, in a finding.
SKEIN_API void skein_source_gpu_unwatched(int64_t start_ns, int64_t end_ns);

// For cudaProfilerStart and cudaProfilerStop, and their like. A start ends a pause of the session,
// which is paused again when all processes that have started it stop. Any other stop holds for the
// calling process alone: its sources are to leave out their calls while it is stopped.
SKEIN_API void skein_source_profiler_start();
SKEIN_API void skein_source_profiler_stop();
SKEIN_API bool skein_source_is_stopped();
// Records the gap of a stop up to now, so that a kill cannot take it.
SKEIN_API void skein_source_note_stop();
// The same, and it counts as a stop if this process had resumed the session.
SKEIN_API void skein_source_process_ends();

// For a source that turns its tracing off in a pause; see live/sleepers.hpp. The first gives a
// ticket, or 0 if there is no pause. Once the second is false, for which it waits up to the timeout
// (under a second), the source turns its tracing on and calls the third.
SKEIN_API uint64_t skein_source_fall_asleep();
SKEIN_API bool skein_source_may_sleep(uint64_t sleep, int64_t timeout_ns);
SKEIN_API void skein_source_wake(uint64_t sleep);
}
