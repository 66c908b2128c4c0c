// What a CUDA program and its driver do, with records in the forms that are current in the
// installed CUPTI.
#pragma once

#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>
#include <cupti_version.h>
#include <unistd.h>

#include <map>
#include <string_view>

#include "stand_in.hpp"

namespace program {

#if CUPTI_API_VERSION >= 130100
using Kernel = CUpti_ActivityKernel11;
#elif CUPTI_API_VERSION >= 130000
using Kernel = CUpti_ActivityKernel10;
#else
using Kernel = CUpti_ActivityKernel9;
#endif
#if CUPTI_API_VERSION >= 130000
using Paging = CUpti_ActivityUnifiedMemoryCounter3;
using Pool = CUpti_ActivityMemoryPool3;
#else
using Paging = CUpti_ActivityUnifiedMemoryCounter2;
using Pool = CUpti_ActivityMemoryPool2;
#endif
#if CUPTI_API_VERSION >= 130200
using Device = CUpti_ActivityDevice6;
#else
using Device = CUpti_ActivityDevice5;
#endif

constexpr CUpti_CallbackDomain runtime = CUPTI_CB_DOMAIN_RUNTIME_API;
constexpr CUpti_CallbackDomain driver = CUPTI_CB_DOMAIN_DRIVER_API;

std::string bytes_of(const auto& record) {
  return {reinterpret_cast<const char*>(&record), sizeof record};
}

// It takes 5 us on stream 7.
void run(auto record, uint32_t correlation) {
  record.streamId = 7;
  record.correlationId = correlation;
  stand_in::add(record.kind, [&](const stand_in::Clock& now) {
    usleep(50);
    record.start = now();
    record.end = record.start + 5000;
    usleep(50);
    return bytes_of(record);
  });
}

// Loads the profiler that the environment names, if it names one, and returns that library.
void* start_driver();
// `uuid` is the first byte of it.
void announce_device(char uuid = 0x1a);
inline void start_cuda() {
  start_driver();
  announce_device();
}

Kernel kernel(const char* name);
void launch(const char* name, int times = 1);
// It runs on that stream from `delay_us` after the call, for `length_us`.
void launch_on(uint32_t stream, const char* name, uint64_t delay_us = 0, uint64_t length_us = 5);
// On a capturing stream, where it makes that node.
void capture(uintptr_t node);
// Instantiating gives each node a new id.
void clone_node(uintptr_t original, uintptr_t node);
void replay(const std::map<uintptr_t, const char*>& kernels_of_nodes);
void synchronize();
void wait_until(bool (*is_so)());

using Scenarios = std::map<std::string_view, void (*)()>;
Scenarios plain_scenarios();
Scenarios scenarios_with_profilers();
Scenarios stream_scenarios();
Scenarios device_scenarios();
Scenarios nccl_scenarios();

}  // namespace program
