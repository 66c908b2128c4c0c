// What the handle of <skein/request.h> points to.
#pragma once

#include <skein/request.h>

#include <atomic>

#include "recorder/lane.hpp"
#include "recorder/traceparent.hpp"

// Its first texts follow it, in the same block of memory.
struct skein_request {
  // A text that was set later; its bytes follow. Each lasts, since another thread may be reading
  // it.
  struct LaterText {
    LaterText* earlier;
  };

  // Whether this lane's session has the request's begin.
  [[nodiscard]] bool is_known_to(const skein::recorder::Lane& lane) const {
    return event != 0 && !lane.inherited(event);
  }

  std::atomic<uint32_t> references;
  uint32_t level;
  uint32_t tensor_bytes;
  skein_id event;  // 0 if it is not recorded
  skein_id parent_event;
  uint64_t id;
  uint64_t parent_id;
  skein::recorder::TraceParent trace;  // with its own span
  uint64_t parent_span;
  skein_request_callbacks callbacks;
  std::atomic<int64_t> version;
  std::atomic<const char*> model;
  std::atomic<const char*> caller_id;
  std::atomic<const char*> context;
  std::atomic<LaterText*> later_texts;
};

namespace skein::recorder {

// Now. `activity` is a skein_activity, or one of the endings in live/activities.hpp.
void record_activity(const skein_request& request, uint64_t activity);

}  // namespace skein::recorder
