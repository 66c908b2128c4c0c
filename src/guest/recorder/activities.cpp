// What happens to a request: its activities, tensors and batches. Each is in the live buffers at
// once, so a request that is in flight at a crash is known as far as it got.
#include <algorithm>
#include <cstring>
#include <ctime>
#include <optional>
#include <utility>

#include "recorder/payload.hpp"
#include "recorder/request.hpp"

namespace skein::recorder {
namespace {

using Purpose = Lane::Purpose;

static_assert(SKEIN_PREEMPT_END + 1 == live::activity_names.size());
static_assert(SKEIN_LEVEL_TIMESTAMPS == live::level_timestamps &&
              SKEIN_LEVEL_TENSORS == live::level_tensors);

// Calls complete(payload), unless the request is not in this session.
void record_about(const skein_request& request, live::Payload type, uint64_t activity,
                  auto complete) {
  if (request.event == 0) return;
  const Lane::Entry lane(Purpose::detail);
  if (!lane || !request.is_known_to(*lane)) return;
  Payload payload(*lane, type);
  complete(payload.numbers(std::array{lane->session().ticks(), request.event, activity}));
  payload.commit_detail();
}

[[gnu::noinline]] void record_slowly(const skein_request& request, uint64_t activity) {
  record_about(request, live::Payload::activity, activity, [](Payload&) {});
}

const char* name_for(skein_activity activity, const char* custom) {
  return activity == SKEIN_CUSTOM_ACTIVITY && custom != nullptr ? custom
                                                                : skein_activity_name(activity);
}

// `word` is the activity, perhaps with a count of tokens.
void report_at(skein_request& request, uint64_t word, const char* name, int64_t ns) {
  const auto activity = static_cast<skein_activity>(static_cast<uint32_t>(word));
  name = name_for(activity, name);
  record_about(request, live::Payload::activity, word, [&](Payload& payload) {
    payload.number(ns);
    if (activity == SKEIN_CUSTOM_ACTIVITY) payload.text(name);
  });
  const skein_request_callbacks& callbacks = request.callbacks;
  if (callbacks.activity != nullptr)
    callbacks.activity(&request, activity, name, ns, callbacks.user);
}

[[gnu::noinline]] void report_by_clock(skein_request& request, uint64_t word, const char* name) {
  report_at(request, word, name, live::monotonic_ns());
}

// None if there is nothing to report.
std::optional<uint64_t> word_for_tokens(skein_activity activity, uint32_t count) {
  if (activity < SKEIN_PROMPT_TOKENS || activity > SKEIN_OUTPUT_TOKENS) return std::nullopt;
  if (activity == SKEIN_OUTPUT_TOKENS && count == 0) return std::nullopt;
  return activity | (uint64_t{std::min(count, UINT32_MAX - 1)} + 1) << live::token_count_shift;
}

int64_t process_cpu_ns() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

void record_scope(skein_id zone, skein_id batch, int64_t cpu_ns) {
  if (const Lane::Entry lane{Purpose::detail}; lane && !lane->inherited(batch)) {
    Payload(*lane, live::Payload::batch_scope)
        .number(zone)
        .number(batch)
        .number(cpu_ns)
        .commit_detail();
  }
}

bool takes(const skein_request* request, uint32_t level) {
  return request != nullptr && (request->level & level) != 0;
}

std::string_view contents_of(const skein_tensor& tensor, size_t most) {
  const bool is_on_host =
      tensor.memory == SKEIN_MEMORY_CPU || tensor.memory == SKEIN_MEMORY_CPU_PINNED;
  if (!is_on_host || tensor.data == nullptr) return {};
  return {static_cast<const char*>(tensor.data), std::min(tensor.bytes, most)};
}

}  // namespace

void record_activity(const skein_request& request, uint64_t activity) {
  if (request.event == 0) return;
  Lane& lane = calling_threads_lane();
  if (lane.inherited(request.event) ||
      !lane.try_record(live::Payload::activity,
                       std::array{live::cycle_counter(), request.event, activity})) {
    record_slowly(request, activity);
  }
}

}  // namespace skein::recorder

using namespace skein;
using namespace skein::recorder;

const char* skein_activity_name(skein_activity activity) {
  const auto index = static_cast<size_t>(activity);
  return live::activity_names[index < live::activity_names.size() ? index
                                                                  : size_t{SKEIN_CUSTOM_ACTIVITY}];
}

[[gnu::flatten]] void skein_request_report(skein_request* request, skein_activity activity,
                                           const char* name) {
  if (!takes(request, SKEIN_LEVEL_TIMESTAMPS)) return;
  if (request->callbacks.activity == nullptr && activity != SKEIN_CUSTOM_ACTIVITY) {
    return record_activity(*request, activity);
  }
  report_by_clock(*request, activity, name);
}

void skein_request_report_at(skein_request* request, skein_activity activity, const char* name,
                             int64_t ns) {
  if (takes(request, SKEIN_LEVEL_TIMESTAMPS)) report_at(*request, activity, name, ns);
}

void skein_request_report_tokens(skein_request* request, skein_activity activity, uint32_t count) {
  const std::optional<uint64_t> word = word_for_tokens(activity, count);
  if (!word || !takes(request, SKEIN_LEVEL_TIMESTAMPS)) return;
  if (request->callbacks.activity == nullptr) return record_activity(*request, *word);
  report_by_clock(*request, *word, nullptr);
}

void skein_request_report_tokens_at(skein_request* request, skein_activity activity, uint32_t count,
                                    int64_t ns) {
  const std::optional<uint64_t> word = word_for_tokens(activity, count);
  if (word && takes(request, SKEIN_LEVEL_TIMESTAMPS)) report_at(*request, *word, nullptr, ns);
}

void skein_request_report_tensor(skein_request* request, skein_activity activity,
                                 const skein_tensor* tensor) {
  constexpr size_t max_rank = 64;
  if (!takes(request, SKEIN_LEVEL_TENSORS) || tensor == nullptr) return;
  record_about(*request, live::Payload::tensor, activity, [&](Payload& payload) {
    const size_t rank = tensor->shape != nullptr ? std::min(tensor->rank, max_rank) : 0;
    payload.text(tensor->name != nullptr ? tensor->name : "")
        .number(tensor->type)
        .number(tensor->bytes)
        .number(tensor->memory)
        .number(tensor->device)
        .text({reinterpret_cast<const char*>(tensor->shape), rank * sizeof(int64_t)})
        .text(contents_of(*tensor, request->tensor_bytes));
  });
  const skein_request_callbacks& callbacks = request->callbacks;
  if (callbacks.tensor != nullptr) callbacks.tensor(request, activity, tensor, callbacks.user);
}

void skein_request_cancel(skein_request* request) {
  if (request != nullptr) record_activity(*request, live::request_cancelled);
}

skein_id skein_batch_create_sized(const char* name, const void* members, size_t count,
                                  size_t member_size) {
  if (!skein_detail_recording()) return 0;
  const Lane::Entry lane(Purpose::event);
  if (!lane) return 0;
  Payload payload(*lane, live::Payload::batch);
  payload.number(lane->session().ticks()).text(name != nullptr ? name : "");
  // Those past the limit become one member that was not sampled, so the others' shares stay right.
  uint64_t rest = 0;
  for (size_t i = 0; i < count; ++i) {
    // The program may have been built with a shorter struct, or a longer one.
    skein_named_member member{};
    std::memcpy(&member, static_cast<const char*>(members) + i * member_size,
                std::min(member_size, sizeof member));
    const skein_request* request = member.request;
    if (i >= live::max_batch_members) {
      rest += member.weight;
    } else if (request == nullptr && member.caller_id != nullptr) {
      payload.number(live::caller_key(member.caller_id))
          .number(member.weight | live::member_is_named);
    } else {
      payload.number(request != nullptr && request->is_known_to(*lane) ? request->event : 0)
          .number(member.weight);
    }
  }
  if (count > live::max_batch_members) {
    payload.number(0).number(rest);
    ++lane->slot().truncated;
  }
  return payload.commit_event();
}

skein_id skein_batch_enter(skein_id batch) {
  static skein_site site = {"batch", "batch"};
  const skein_id zone = batch != 0 ? skein_zone_begin(&site) : 0;
  if (zone != 0) record_scope(zone, batch, 0);
  return zone;
}

void skein_step_enter(skein_step* step, skein_id batch) {
  const skein_id zone = skein_batch_enter(batch);
  *step = {batch, zone, zone != 0 ? process_cpu_ns() : 0};
}

void skein_step_leave(skein_step* step) {
  if (step->zone == 0) return;
  const int64_t used = process_cpu_ns() - step->cpu_ns;
  if (used > 0) record_scope(step->zone, step->batch, used);
  skein_zone_end(std::exchange(step->zone, 0));
}
