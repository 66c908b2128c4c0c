// The driver's side of a CUPTI that needs no GPU. Records are stepped through by the real one.
#pragma once

#include <cuda.h>
#include <cupti_activity.h>
#include <cupti_callbacks.h>

#include <functional>

namespace stand_in {

// Makes it behave as when another profiler has subscribed, or as a release that keeps its own
// clock.
extern bool is_taken;
extern bool refuses_clocks;

uint64_t now();
// Reports a call to the subscriber, around `inside`, which gets its correlation id.
void call(CUpti_CallbackDomain domain, CUpti_CallbackId id,
          const std::function<void(uint32_t)>& inside = {});
// Kept until a flush, if its kind is enabled. One without an end waits for a forced flush.
void add(const CUpti_Activity& record, size_t size, bool is_finished);
void drop(size_t records);

}  // namespace stand_in
