// Inference requests, and the batches in which GPUs serve them. See events.hpp for conventions.
#pragma once

#include "model/events.hpp"

namespace skein {

// A timestamp has one of Triton's names, such as "QUEUE_START", or any other. A tensor has one like
// "TENSOR_BACKEND_INPUT", and the arguments name, dtype, shape, and perhaps data, bytes, memory and
// device. Feeds send the two endings; a Sink finds them in the Request.
enum class ActivityKind : uint8_t { timestamp, tensor, release, cancel };

struct RequestActivity {
  EventId request_id = 0;
  ActivityKind kind = ActivityKind::timestamp;
  std::string_view name;
  Nanos time = 0;
  Args args;

  static auto fields(auto& e) { return std::tie(e.request_id, e.kind, e.name, e.time, e.args); }
};

// Another request, whose prompt was computed while one had to wait for its next token.
struct Holder {
  Key thread = 0;  // 0 if it was not traced
  uint64_t number = 0;
  uint64_t prompt_tokens = 0;
  Nanos time = 0;  // that it cost the one that waited
};

// A feed may state one several times under one id, and later members that are set replace earlier
// ones. The timeline gives it the extent of its timestamps.
struct Request {
  EventId id = 0;
  Key thread = 0;       // where it began
  uint64_t number = 0;  // what its process calls it, and so what users do
  EventId parent_id = 0;
  uint64_t parent_number = 0;
  std::string_view model;
  int64_t version = -1;
  std::string_view caller_id;
  Nanos start = 0;
  Nanos duration = 0;
  // Of W3C Trace Context. The timeline makes up those that are missing.
  uint64_t trace_high = 0;
  uint64_t trace_low = 0;
  uint64_t span = 0;
  uint64_t parent_span = 0;
  bool unfinished = false;
  bool cancelled = false;
  bool clipped = false;  // a cut has taken some of it
  bool foreign = false;  // its format tells of no batches, so they are inferred

  // Derived.
  std::span<const RequestActivity> activities;  // in order of time
  Nanos own_gpu = 0;                            // its shares of its batches
  Nanos gpu = 0;                                // with those of its descendants
  Nanos in_children = 0;                        // while at least one child lasted
  uint64_t batches = 0;
  Nanos cpu = 0;      // its shares of the CPU time of its batches
  Nanos held_up = 0;  // while it was decoding, by the prompts of others
  Holder held_by;     // the one with the largest part in that

  [[nodiscard]] Nanos end() const { return start + duration; }
  [[nodiscard]] bool is_whole() const { return !unfinished && !cancelled && !clipped; }

  static auto fields(auto& e) {
    return std::tie(e.id, e.thread, e.number, e.parent_id, e.parent_number, e.model, e.version,
                    e.caller_id, e.start, e.duration, e.trace_high, e.trace_low, e.span,
                    e.parent_span, e.unfinished, e.cancelled, e.clipped, e.foreign);
  }
};

struct BatchMember {
  // What the batch does for a request that generates tokens.
  enum class Work : uint8_t { other, prefill, decode };

  EventId batch_id = 0;
  EventId request_id = 0;  // 0 if it was not sampled, or has yet to be found by `caller`
  uint64_t weight = 0;
  uint64_t caller = 0;  // the live::caller_key() of its caller's id, if it was named by that

  // Derived.
  std::optional<uint64_t> number;  // the request's, if that is in the trace
  Nanos gpu = 0;                   // its shares
  Nanos cpu = 0;
  Work work = Work::other;

  static auto fields(auto& e) { return std::tie(e.batch_id, e.request_id, e.weight, e.caller); }
};

// Requests that are served together. The timeline stretches it over its scopes and GPU work.
struct RequestBatch {
  EventId id = 0;
  Key thread = 0;
  std::string_view name;
  Nanos start = 0;
  Nanos duration = 0;

  // Derived.
  bool inferred = false;  // from the requests' times; such a one is never stored
  std::span<const BatchMember> members;
  Nanos gpu = 0;
  uint64_t operations = 0;
  Nanos cpu = 0;

  [[nodiscard]] Nanos end() const { return start + duration; }
  static auto fields(auto& e) { return std::tie(e.id, e.thread, e.name, e.start, e.duration); }
};

// A nested zone that belongs to a batch, with all that it holds and launches. It is stated as
// it begins, and again at its end if its CPU time was measured.
struct BatchScope {
  EventId zone_id = 0;
  EventId batch_id = 0;
  Nanos cpu = 0;  // of the whole process

  static auto fields(auto& e) { return std::tie(e.zone_id, e.batch_id, e.cpu); }
};

// gRPC's front end reports this as it begins to wait for a request that has not been sent yet.
constexpr bool counts_for_extent(const RequestActivity& activity) {
  return activity.kind == ActivityKind::timestamp && activity.name != "GRPC_WAITREAD_START";
}

}  // namespace skein
