#include "formats/otlp/to_model.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/otlp/servers.hpp"
#include "model/tokens.hpp"
#include "model/values.hpp"

namespace skein::otlp {
namespace {

constexpr std::string_view gen_ai_model = "gen_ai.request.model";

// Triton makes a span X of the activities X_START and X_END, and keeps them as its events.
bool repeats_activities(const Span& span) {
  const std::string start =
      span.name == "compute" ? "COMPUTE_START" : fmt::format("{}_START", span.name);
  return std::ranges::count(span.events, start, &SpanEvent::name) != 0;
}

// Servers of one model often leave its name to that of their service.
std::string model_of(const Node& node) {
  const Span& span = node.span;
  if (has(span, key::model)) return text_of(span.attributes, key::model);
  std::string model = text_of(span.attributes, gen_ai_model);
  if (node.server == Server::other) return model.empty() ? std::string(span.name) : model;
  if (model.empty()) model = text_of(span.attributes, "gen_ai.response.model");
  if (model.empty() && !node.service.starts_with("unknown_service")) model = node.service;
  return model.empty() ? "llm_request" : model;
}

std::string caller_id_of(const Node& node) {
  if (node.server == Server::other) return text_of(node.span.attributes, key::caller_id);
  return text_of(node.span.attributes, has(node.span, "rid") ? "rid" : "gen_ai.request.id");
}

}  // namespace

void ToModel::add(std::vector<PlacedSpan> trace) {
  std::ranges::stable_sort(trace, {}, [](const PlacedSpan& placed) { return placed.span.start; });
  std::vector<Node> nodes;
  nodes.reserve(trace.size());
  by_id_ = {};
  for (PlacedSpan& placed : trace) {
    // An exporter that got no answer sends its spans again.
    Node*& place = by_id_[placed.span.id];
    import_.findings.add("skipped_events", place != nullptr && !setting_.expects_repeats ? 1 : 0,
                         "Spans are in the file more than once; the repeats were left out.");
    if (place == nullptr) place = &nodes.emplace_back(Node{std::move(placed)});
  }
  for (Node& node : nodes) {
    const auto parent = by_id_.find(node.span.parent);
    if (parent == by_id_.end()) continue;
    node.parent = parent->second;
    node.parent->children.push_back(&node);
  }
  find_roles(nodes);
  for (const Node& node : nodes) {
    batches_.note(node);
    if (node.role == Role::batch) add_batch(node);
    if (node.role == Role::request) add_request(node);
    if (node.role == Role::part) add_activities(node.span, *node.owner);
    if (node.role == Role::zone) add_zone(node);
  }
}

Node* ToModel::request_above(const Node& node) {
  constexpr int max_generations = 64;  // a file may make a span its own ancestor
  Node* above = node.parent;
  for (int i = 0; above != nullptr && above != &node && i < max_generations; ++i) {
    if (above->role == Role::request) return above;
    above = above->parent;
  }
  return nullptr;
}

void ToModel::find_roles(std::vector<Node>& nodes) {
  for (Node& node : nodes) {
    if (!has(node.span, key::model)) continue;
    node.role = Role::request;
    // Triton's front end has a span of its own around the model's.
    Node* const front = node.parent;
    if (front == nullptr || front->span.name != "InferRequest" || has(front->span, key::model) ||
        front->role == Role::part) {
      continue;
    }
    front->role = Role::part;
    front->owner = &node;
    node.span.parent = front->span.parent;
  }
  find_generations(nodes, setting_.has_generations);
  for (Node& node : nodes) {
    if (node.role != Role::zone || node.server != Server::other) continue;
    node.owner = repeats_activities(node.span) ? request_above(node) : nullptr;
    if (node.owner != nullptr) {
      node.role = Role::part;
    } else if (node.span.kind == SpanKind::server || has(node.span, gen_ai_model)) {
      node.role = Role::request;
    } else if (is_batch(node.span)) {
      node.role = Role::batch;
    }
  }
  for (Node& node : nodes) {
    node.id = import_.new_id();
    if (node.role != Role::request) continue;
    const std::optional<int64_t> number = integer_of(node.span.attributes, key::number);
    node.number = number ? *number : ++setting_.last_number;
  }
}

Nanos ToModel::time_of(uint64_t date) const {
  // Zero is protobuf's value for a time that is missing.
  if (date >= time_limit || (date == 0 && import_.catalog.info.unix_offset > 0)) return time_limit;
  return static_cast<Nanos>(date) - import_.catalog.info.unix_offset;
}

void ToModel::add_request(const Node& node) {
  const Span& span = node.span;
  const std::string model = model_of(node);
  const std::string caller_id = caller_id_of(node);
  Request request = {.id = node.id,
                     .thread = node.thread,
                     .number = node.number,
                     .model = model,
                     .version = integer_of(span.attributes, key::version).value_or(-1),
                     .caller_id = caller_id,
                     .start = time_of(span.start),
                     .duration = static_cast<Nanos>(span.end - span.start),
                     .trace_high = span.trace_high,
                     .trace_low = span.trace_low,
                     .span = span.id,
                     .parent_span = span.parent,
                     .unfinished = has(span, key::incomplete),
                     .cancelled = has(span, key::cancelled) || node.was_aborted,
                     .foreign = node.server != Server::tgi};
  request.parent_number = integer_of(span.attributes, key::parent_number).value_or(0);
  // One in another process is its caller, and not its ensemble.
  if (const Node* parent = request_above(node);
      parent != nullptr && parent->thread == node.thread) {
    request.parent_id = parent->id;
    request.parent_number = parent->number;
  }
  import_.add(request);

  std::vector<Arg> others;
  std::ranges::copy_if(span.attributes, std::back_inserter(others), [](const Arg& arg) {
    return !arg.key.starts_with("triton.") && !arg.key.starts_with("skein.") &&
           arg.key != gen_ai_model;
  });
  if (!others.empty())
    import_.add({node.id, ActivityKind::timestamp, "ATTRIBUTES", request.start, others},
                node.thread);
  add_activities(span, node);
  for (const Milestone& milestone : node.milestones) {
    std::vector<Arg> args;
    if (milestone.tokens != 1) args.push_back({tokens_key, milestone.tokens});
    if (milestone.is_averaged) args.push_back({averaged_key, true});
    import_.add({node.id, ActivityKind::timestamp, milestone.name, time_of(milestone.date), args},
                node.thread);
  }
}

// Its zone gives the batch its extent. Zones must nest, so they get a thread of their own.
void ToModel::add_batch(const Node& node) {
  const Span& span = node.span;
  const Key process = import_.catalog.threads[node.thread].process;
  Thread& thread = import_.catalog.threads[mix(node.thread, "batches")];
  thread.process = process;
  thread.name = "batches";
  const RequestBatch batch = {import_.new_id(), thread.key, node.service, time_of(span.start),
                              static_cast<Nanos>(span.end - span.start)};
  import_.add_zone(
      {node.id, batch.thread, {span.name}, batch.start, batch.duration, false, span.attributes}, 0);
  import_.add(batch, node.id);
  batches_.add(batch.id, span);
}

void ToModel::add_activities(const Span& span, const Node& request) {
  for (const SpanEvent& event : span.events) {
    const bool is_tensor = event.name.starts_with("TENSOR_") && !event.attributes.empty();
    import_.add({request.id, is_tensor ? ActivityKind::tensor : ActivityKind::timestamp, event.name,
                 time_of(event.time), event.attributes},
                request.thread);
  }
}

void ToModel::add_zone(const Node& node) {
  const Span& span = node.span;
  std::vector<Arg> args(span.attributes.begin(), span.attributes.end());
  const std::string trace_id = fmt::format("{:016x}{:016x}", span.trace_high, span.trace_low);
  args.push_back({"trace_id", trace_id});
  import_.add_async({node.id,
                     node.thread,
                     {span.name},
                     time_of(span.start),
                     static_cast<Nanos>(span.end - span.start),
                     false,
                     args});
  if (node.parent != nullptr && node.parent->role == Role::zone)
    import_.add(Link{node.parent->id, node.id});
  for (const SpanLink& link : span.links) {
    const auto from = by_id_.find(link.id);
    if (link.trace_high == span.trace_high && link.trace_low == span.trace_low &&
        from != by_id_.end() && from->second->role == Role::zone && from->second != &node)
      import_.add(Link{from->second->id, node.id});
  }
  for (const SpanEvent& event : span.events) {
    import_.add(Mark{import_.new_id(),
                     node.thread,
                     MarkKind::mark,
                     {event.name},
                     time_of(event.time),
                     event.attributes});
  }
}

}  // namespace skein::otlp
