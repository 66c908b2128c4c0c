// As much of OpenTelemetry's trace model as Skein uses, apart from how it is encoded.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "formats/input.hpp"
#include "model/events.hpp"

namespace skein::otlp {

// Times are nanoseconds since 1970. Ids are big-endian numbers.
struct SpanEvent {
  uint64_t time = 0;
  std::string_view name;
  Args attributes;

  static auto fields(auto& e) { return std::tie(e.time, e.name, e.attributes); }
};

// Names a span, which may be in another trace.
struct SpanLink {
  uint64_t trace_high = 0;
  uint64_t trace_low = 0;
  uint64_t id = 0;

  static auto fields(auto& e) { return std::tie(e.trace_high, e.trace_low, e.id); }
};

enum class SpanKind : uint8_t { unspecified, internal, server };

struct Span {
  uint64_t trace_high = 0;
  uint64_t trace_low = 0;
  uint64_t id = 0;
  uint64_t parent = 0;
  std::string_view name;
  SpanKind kind = SpanKind::unspecified;
  uint64_t start = 0;
  uint64_t end = 0;
  Args attributes;
  std::vector<SpanEvent> events;
  std::vector<SpanLink> links;

  // All but the events and links.
  static auto fields(auto& e) {
    return std::tie(e.trace_high, e.trace_low, e.id, e.parent, e.name, e.kind, e.start, e.end,
                    e.attributes);
  }
};

// What a decoder calls. Spans belong to the resource before them, and texts last for the call.
struct Receiver {
  std::function<void(Args attributes)> resource;
  std::function<void(const Span& span)> span;
};

struct Encoding {
  // Between these, groups that are joined by the separator.
  std::string_view opening;
  std::string_view separator;
  std::string_view closing;
  void (*append_span)(std::string& spans, const Span& span);
  // A ResourceSpans, from what append_span() made.
  std::string (*group)(Args resource, const std::string& spans);

  bool (*recognises)(const Input& input);
  void (*decode)(const Input& input, Findings& findings, const Receiver& receiver);
};

extern const Encoding protobuf_encoding;
extern const Encoding json_encoding;

// One message of protobuf that is in memory. Throws Malformed at the first fault.
void decode_message(std::string_view message, const Receiver& receiver);

// Attributes. Triton's names are used wherever it has one.
namespace key {
constexpr std::string_view model = "triton.model_name";
constexpr std::string_view version = "triton.model_version";
constexpr std::string_view number = "triton.trace_id";
constexpr std::string_view parent_number = "triton.trace_parent_id";
constexpr std::string_view caller_id = "triton.request_id";
constexpr std::string_view gpu = "skein.gpu_ns";
constexpr std::string_view cancelled = "skein.cancelled";
constexpr std::string_view incomplete = "skein.incomplete";
constexpr std::string_view phase = "skein.phase";  // the span only repeats its parent's events
constexpr std::string_view unix_offset = "skein.unix_offset_ns";
constexpr std::string_view tokens = "skein.tokens";  // how many there were, in place of their text
constexpr std::string_view service = "service.name";
constexpr std::string_view host = "host.name";
constexpr std::string_view pid = "process.pid";
constexpr std::string_view vllm_pid = "vllm.process_id";
}  // namespace key

// Of the process that a resource describes; 0 if it does not tell.
int64_t pid_of(Args resource);

}  // namespace skein::otlp
