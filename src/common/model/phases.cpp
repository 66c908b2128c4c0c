#include "model/phases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

namespace skein {
namespace {

struct Bounds {
  Phase phase;
  std::string_view from;
  std::string_view to;
};

constexpr std::array<Bounds, 9> all_bounds = {{
    {Phase::receive, "HTTP_RECV_START", "HTTP_RECV_END"},
    {Phase::queue, "QUEUE_START", "COMPUTE_START"},
    {Phase::input, "COMPUTE_START", "COMPUTE_INPUT_END"},
    {Phase::infer, "COMPUTE_INPUT_END", "COMPUTE_OUTPUT_START"},
    {Phase::output, "COMPUTE_OUTPUT_START", "COMPUTE_END"},
    {Phase::compute, "COMPUTE_START", "COMPUTE_END"},
    {Phase::send, "HTTP_SEND_START", "HTTP_SEND_END"},
    {Phase::send, "GRPC_SEND_START", "GRPC_SEND_END"},
    {Phase::handler, "REQUEST_START", "REQUEST_END"},
}};

using Activities = std::span<const RequestActivity>;

Activities::iterator find_from(Activities::iterator first, Activities all, std::string_view name) {
  return std::find_if(first, all.end(), [&](const RequestActivity& activity) {
    return activity.name == name && activity.kind == ActivityKind::timestamp;
  });
}

std::optional<Nanos> first_time(Activities all, std::string_view name) {
  const auto found = find_from(all.begin(), all, name);
  return found == all.end() ? std::nullopt : std::optional(found->time);
}

std::optional<Nanos> last_time(Activities all, std::string_view name) {
  const auto found =
      std::find_if(all.rbegin(), all.rend(), [&](const auto& each) { return each.name == name; });
  return found == all.rend() ? std::nullopt : std::optional(found->time);
}

// Each begin takes the next end that is free and no earlier. Equal times may be in either order.
void for_each_pair(Activities all, std::string_view from, std::string_view to, auto&& visit) {
  auto end = find_from(all.begin(), all, to);
  for (auto begin = find_from(all.begin(), all, from); begin != all.end();
       begin = find_from(begin + 1, all, from)) {
    while (end != all.end() && end->time < begin->time) end = find_from(end + 1, all, to);
    if (end == all.end()) return;
    visit(begin->time, end->time);
    end = find_from(end + 1, all, to);
  }
}

// All but the tokens of the output, which would slow every search down.
Activities milestones_of(const Request& request, const Tokens& tokens,
                         std::vector<RequestActivity>& room) {
  if (tokens.output == 0) return request.activities;
  std::ranges::copy_if(request.activities, std::back_inserter(room),
                       [](const RequestActivity& each) { return each.name != output_activity; });
  return room;
}

// Calls visit(phase, start, end) for the stretches of a request that generates tokens, from its
// queue to the end of its compute phase, in order. They leave no gap.
void for_each_generating_stretch(Activities all, const Tokens& tokens, auto&& visit) {
  const std::optional<Nanos> admitted = first_time(all, "COMPUTE_START");
  if (!admitted) return;
  if (const auto queued = first_time(all, "QUEUE_START"); queued && *queued <= *admitted)
    visit(Phase::queue, *queued, *admitted);
  const Nanos first_token = tokens.output > 0 ? tokens.span.start : time_limit;
  Nanos now = *admitted;
  const auto compute_until = [&](Nanos time) {
    if (const Nanos end = std::min(time, first_token); now < end)
      visit(Phase::prefill, std::exchange(now, end), end);
    if (now < time) visit(Phase::decode, std::exchange(now, time), time);
  };
  for_each_pair(all, preempt_start, preempt_end, [&](Nanos start, Nanos end) {
    compute_until(start);
    if (now < end) visit(Phase::preempted, std::exchange(now, end), end);
  });
  if (tokens.output > 0) compute_until(tokens.span.end);
  compute_until(last_time(all, "COMPUTE_END").value_or(now));
}

// For such a request, those stretches take the place of these.
bool is_of_plain_requests(Phase phase) {
  return phase >= Phase::queue && phase <= Phase::output;
}

void add_custom_stretches(Activities all, bool generates, std::vector<Stretch>& stretches) {
  constexpr std::array<std::string_view, 8> known = {"REQUEST",       "QUEUE",         "COMPUTE",
                                                     "HTTP_RECV",     "HTTP_SEND",     "GRPC_SEND",
                                                     "GRPC_WAITREAD", "COMPUTE_OUTPUT"};
  std::map<std::string_view, Nanos> open;
  for (const RequestActivity& activity : all) {
    const size_t split = activity.name.rfind('_');
    const std::string_view stem = activity.name.substr(0, split);
    if (split == std::string_view::npos || std::ranges::count(known, stem) != 0) continue;
    if (generates && stem == "PREEMPT") continue;
    if (activity.name.ends_with("_START")) open[stem] = activity.time;
    if (!activity.name.ends_with("_END")) continue;
    if (const auto begun = open.extract(stem))
      stretches.push_back({stem, begun.mapped(), activity.time, true});
  }
}

}  // namespace

std::string_view name_of(Phase phase) {
  constexpr std::array<std::string_view, phase_count> names = {
      "latency", "receive",        "queue",       "compute",          "input",
      "infer",   "output",         "prefill",     "decode",           "preempted",
      "steps",   "send",           "overhead",    "handler_overhead", "front_end_overhead",
      "handler", "first_response", "first_token", "longest_stall",    "held_up"};
  return names[static_cast<size_t>(phase)];
}

Phases::Phases(const Request& request) : tokens(Tokens::of(request)) {
  std::vector<RequestActivity> room;
  const Activities all = milestones_of(request, tokens, room);
  for (const Bounds& each : all_bounds) {
    if (tokens.generates() && is_of_plain_requests(each.phase)) continue;
    if (const std::optional<Nanos> length = sum(all, each.from, each.to)) at(each.phase) = length;
  }
  if (tokens.generates()) add_generation(request, all);
  if (!at(Phase::compute) && request.in_children > 0) at(Phase::steps) = request.in_children;

  constexpr std::array<std::string_view, latency_starts.size()> protocols = {"HTTP", "gRPC", ""};
  std::optional<Nanos> start;
  std::optional<Nanos> end;
  for (size_t i = 0; i < protocols.size() && !start; ++i) {
    start = first_time(all, latency_starts[i]);
    end = last_time(all, latency_ends[i]);
    protocol = protocols[i];
  }
  const Nanos from = start.value_or(request.start);
  at(Phase::latency) = (end && *end >= from ? *end : request.end()) - from;
  if (const std::optional<Nanos> response = first_time(all, response_activity)) {
    at(Phase::first_response) = *response - from;
  }
  // What a cut has left may begin with any token.
  if (tokens.output > 0 && (start || !request.clipped))
    at(Phase::first_token) = tokens.span.start - from;
  find_overheads();
}

void Phases::add_generation(const Request& request, Activities milestones) {
  const auto add = [&](Phase phase, Nanos length) {
    at(phase) = std::min(at(phase).value_or(0) + std::min(length, time_limit / 8), time_limit / 8);
  };
  for_each_generating_stretch(milestones, tokens, [&](Phase phase, Nanos start, Nanos end) {
    add(phase, end - start);
    if (phase != Phase::queue) add(Phase::compute, end - start);
  });
  if (!tokens.longest_gap.empty())
    add(Phase::longest_stall, tokens.longest_gap.end - tokens.longest_gap.start);
  // A cut may have taken the start of its compute phase, and so its decode phase.
  if (!tokens.longest_gap.empty() && request.batches > 0 && !request.foreign)
    add(Phase::held_up, std::min(request.held_up, at(Phase::decode).value_or(request.duration)));
}

std::optional<Nanos> Phases::sum(Activities all, std::string_view from, std::string_view to) {
  std::optional<uint64_t> total;  // unsigned, so that it wraps on a nonsensical trace
  for_each_pair(all, from, to, [&](Nanos start, Nanos end) {
    total = total.value_or(0) + static_cast<uint64_t>(end - start);
  });
  runs_backwards |= !total && first_time(all, from) && first_time(all, to);
  if (!total) return std::nullopt;
  return static_cast<Nanos>(std::min<uint64_t>(*total, time_limit / 8));
}

void Phases::find_overheads() {
  const auto length = [&](Phase phase) { return at(phase).value_or(0); };
  const Nanos inner = length(Phase::queue) + length(Phase::compute) + length(Phase::steps);
  const Nanos outer = length(Phase::receive) + length(Phase::send);
  at(Phase::overhead) = length(Phase::latency) - inner - outer;
  if (protocol.empty() || !at(Phase::handler)) return;
  at(Phase::handler_overhead) = length(Phase::handler) - inner;
  at(Phase::front_end_overhead) = length(Phase::latency) - length(Phase::handler) - outer;
}

std::vector<Stretch> stretches_of(const Request& request) {
  std::vector<Stretch> stretches;
  const Tokens tokens = Tokens::of(request);
  std::vector<RequestActivity> room;
  const Activities all = milestones_of(request, tokens, room);
  if (tokens.generates()) {
    for_each_generating_stretch(all, tokens, [&](Phase phase, Nanos start, Nanos end) {
      stretches.push_back({name_of(phase), start, end});
    });
  }
  bool has_infer = false;
  for (const Bounds& each : all_bounds) {
    if (tokens.generates() && is_of_plain_requests(each.phase)) continue;
    if (each.phase == Phase::handler || (each.phase == Phase::compute && has_infer)) continue;
    for_each_pair(all, each.from, each.to, [&](Nanos start, Nanos end) {
      stretches.push_back({name_of(each.phase), start, end});
      has_infer |= each.phase == Phase::infer;
    });
  }
  add_custom_stretches(all, tokens.generates(), stretches);
  std::ranges::stable_sort(stretches, {}, &Stretch::start);
  return stretches;
}

std::vector<Stretch> row_of_stretches(const Request& request) {
  std::vector<Stretch> row;
  for (const Stretch& stretch : stretches_of(request)) {
    const bool is_free = row.empty() || stretch.start >= row.back().end;
    if (is_free && !stretch.is_custom && stretch.end > stretch.start) row.push_back(stretch);
  }
  return row;
}

std::string trace_id_of(const Request& request) {
  return fmt::format("{:016x}{:016x}", request.trace_high, request.trace_low);
}

}  // namespace skein
