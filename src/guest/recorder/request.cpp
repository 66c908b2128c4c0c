// The life of a request: its begin, what it is called, and its release.
#include "recorder/request.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "recorder/guards.hpp"
#include "recorder/payload.hpp"
#include "recorder/sampling.hpp"

namespace skein::recorder {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;
constinit std::atomic<uint64_t> last_id = 0;

const char* or_empty(const char* text) {
  return text != nullptr ? text : "";
}

// Looks random, is never zero, and differs for each number in this process.
uint64_t random_id(uint64_t number) {
  uint64_t bits = process_seed() + number * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return std::max<uint64_t>(bits ^ bits >> 31, 1);
}

// `event` is 0 for the begin.
skein_id record_description(const skein_request& request, skein_id event) {
  const Lane::Entry lane(event == 0 ? Lane::Purpose::event : Lane::Purpose::detail);
  if (!lane || (event != 0 && !request.is_known_to(*lane))) return 0;
  const skein_id parent = lane->inherited(request.parent_event) ? 0 : request.parent_event;
  Payload payload(*lane, live::Payload::request);
  payload
      .numbers(std::array{lane->session().ticks(), event, request.id, parent, request.parent_id,
                          static_cast<uint64_t>(request.version.load(relaxed)),
                          request.trace.trace_high, request.trace.trace_low, request.trace.span,
                          request.parent_span})
      .text(request.model.load())
      .text(request.caller_id.load());
  if (event == 0) return payload.commit_event();
  payload.commit_detail();
  return event;
}

// `parent` has its span from a header or a request, or none.
skein_request* create(const char* model, int64_t version, const skein_request_options& options,
                      Choice choice, const TraceParent& parent, skein_id parent_event) {
  const KeepErrno keep_errno;
  const std::string_view name = or_empty(model);
  const std::string_view caller_id = or_empty(options.caller_id);
  void* memory = std::malloc(sizeof(skein_request) + name.size() + caller_id.size() + 2);
  if (memory == nullptr) return nullptr;
  char* const texts = static_cast<char*>(memory) + sizeof(skein_request);
  char* const second = static_cast<char*>(mempcpy(texts, name.data(), name.size() + 1));
  std::memcpy(second, caller_id.data(), caller_id.size() + 1);

  const uint64_t id = last_id.fetch_add(1, relaxed) + 1;
  const bool has_trace = parent.span != 0;
  auto* request = new (memory) skein_request{
      .references = 1,
      .level = choice.level,
      .tensor_bytes = choice.tensor_bytes,
      .parent_event = parent_event,
      .id = id,
      .parent_id = options.parent_id,
      .trace = {has_trace ? parent.trace_high : random_id(3 * id),
                has_trace ? parent.trace_low : random_id(3 * id + 1), random_id(3 * id + 2), true},
      .parent_span = parent.span,
      .callbacks = options.callbacks != nullptr ? *options.callbacks : skein_request_callbacks{},
      .version = version,
      .model = texts,
      .caller_id = second,
      .context = ""};
  if (skein_detail_recording()) request->event = record_description(*request, 0);
  return request;
}

void set_text(skein_request& request, std::atomic<const char*>& place, const char* text) {
  const KeepErrno keep_errno;
  const size_t size = std::strlen(or_empty(text)) + 1;
  void* memory = std::malloc(sizeof(skein_request::LaterText) + size);
  if (memory == nullptr) return;
  auto* later = new (memory) skein_request::LaterText;
  later->earlier = request.later_texts.exchange(later);
  place = static_cast<char*>(std::memcpy(static_cast<void*>(later + 1), or_empty(text), size));
}

[[gnu::noinline]] skein_request* begin_with(const char* model, int64_t version,
                                            const skein_request_options& options) {
  const TraceParent parent =
      options.traceparent != nullptr ? parse_traceparent(options.traceparent) : TraceParent{};
  const Choice choice = options.level != 0
                            ? Choice{with_modern_bits(options.level), tensor_bytes_of(model)}
                            : sample(model, parent.is_sampled);
  return choice.level == 0 ? nullptr : create(model, version, options, choice, parent, 0);
}

}  // namespace
}  // namespace skein::recorder

using namespace skein;
using namespace skein::recorder;

skein_request* skein_request_begin(const char* model, int64_t version,
                                   const skein_request_options* options) {
  static constexpr skein_request_options none{};
  const skein_request_options& given = options != nullptr ? *options : none;
  if (given.level == 0) {
    if (!skein_detail_recording() && given.callbacks == nullptr) return nullptr;
    if (given.traceparent == nullptr && pass_over(model)) return nullptr;
  }
  return begin_with(model, version, given);
}

skein_request* skein_request_child(const skein_request* parent, const char* model,
                                   int64_t version) {
  if (parent == nullptr) return nullptr;
  return create(
      model, version,
      {.caller_id = parent->caller_id, .callbacks = &parent->callbacks, .parent_id = parent->id},
      {parent->level, parent->tensor_bytes}, parent->trace, parent->event);
}

skein_request* skein_request_retain(skein_request* request) {
  if (request != nullptr) request->references.fetch_add(1, relaxed);
  return request;
}

void skein_request_release(skein_request* request) {
  if (request == nullptr) return;
  // The holder of the only reference has no one to race with.
  if (request->references.load(std::memory_order_acquire) != 1 &&
      request->references.fetch_sub(1, std::memory_order_acq_rel) != 1) {
    return;
  }
  record_activity(*request, live::request_released);
  if (request->callbacks.release != nullptr) {
    request->references = 2;  // the callback may wrap it in a handle for a moment
    request->callbacks.release(request, request->callbacks.user);
  }
  for (skein_request::LaterText* text = request->later_texts.load(relaxed); text != nullptr;) {
    std::free(std::exchange(text, text->earlier));
  }
  std::free(request);
}

void skein_request_set_model(skein_request* request, const char* model, int64_t version) {
  if (request == nullptr) return;
  set_text(*request, request->model, model);
  request->version = version;
  if (request->event != 0) record_description(*request, request->event);
}

void skein_request_set_caller_id(skein_request* request, const char* caller_id) {
  if (request == nullptr) return;
  set_text(*request, request->caller_id, caller_id);
  if (request->event != 0) record_description(*request, request->event);
}

void skein_request_set_context(skein_request* request, const char* context) {
  if (request != nullptr) set_text(*request, request->context, context);
}

uint64_t skein_request_id(const skein_request* request) {
  return request != nullptr ? request->id : 0;
}

uint64_t skein_request_parent_id(const skein_request* request) {
  return request != nullptr ? request->parent_id : 0;
}

uint32_t skein_request_level(const skein_request* request) {
  return request != nullptr ? request->level : 0;
}

const char* skein_request_model(const skein_request* request) {
  return request != nullptr ? request->model.load() : "";
}

int64_t skein_request_version(const skein_request* request) {
  return request != nullptr ? request->version.load() : -1;
}

const char* skein_request_caller_id(const skein_request* request) {
  return request != nullptr ? request->caller_id.load() : "";
}

const char* skein_request_context(const skein_request* request) {
  return request != nullptr ? request->context.load() : "";
}

const char* skein_request_traceparent(const skein_request* request, char* buffer) {
  if (request == nullptr) return "";
  write_traceparent(request->trace, buffer);
  return buffer;
}
