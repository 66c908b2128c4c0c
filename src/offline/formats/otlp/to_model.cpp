#include "formats/otlp/to_model.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/values.hpp"

namespace skein::otlp {
namespace {

constexpr std::string_view gen_ai_model = "gen_ai.request.model";

bool has(const Span& span, std::string_view attribute) {
  return find_arg(span.attributes, attribute) != nullptr;
}

// Triton makes a span X of the activities X_START and X_END, and keeps them as its events.
bool repeats_activities(const Span& span) {
  const std::string start =
      span.name == "compute" ? "COMPUTE_START" : fmt::format("{}_START", span.name);
  return std::ranges::count(span.events, start, &SpanEvent::name) != 0;
}

}  // namespace

void ToModel::add(std::vector<PlacedSpan> trace) {
  std::ranges::stable_sort(trace, {}, [](const PlacedSpan& placed) { return placed.span.start; });
  std::vector<Node> nodes;
  nodes.reserve(trace.size());
  std::unordered_map<uint64_t, Node*> by_id;
  for (PlacedSpan& placed : trace) {
    // An exporter that got no answer sends its spans again.
    Node*& place = by_id[placed.span.id];
    import_.findings.add("skipped_events", place != nullptr ? 1 : 0,
                         "Spans are in the file more than once; the repeats were left out.");
    if (place == nullptr) place = &nodes.emplace_back(Node{std::move(placed)});
  }
  for (Node& node : nodes) {
    if (const auto parent = by_id.find(node.span.parent); parent != by_id.end())
      node.parent = parent->second;
  }
  find_roles(nodes);
  for (const Node& node : nodes) {
    if (node.role == Role::request) add_request(node);
    if (node.role == Role::part) add_activities(node.span, *node.owner);
    if (node.role == Role::zone) add_zone(node);
  }
}

ToModel::Node* ToModel::request_above(const Node& node) {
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
  for (Node& node : nodes) {
    if (node.role != Role::zone) continue;
    node.owner = repeats_activities(node.span) ? request_above(node) : nullptr;
    if (node.owner != nullptr) {
      node.role = Role::part;
    } else if (node.span.kind == SpanKind::server || has(node.span, gen_ai_model)) {
      node.role = Role::request;
    }
  }
  for (Node& node : nodes) {
    node.id = import_.new_id();
    if (node.role != Role::request) continue;
    const std::optional<int64_t> number = integer_of(node.span.attributes, key::number);
    node.number = number ? *number : ++unnumbered_;
  }
}

Nanos ToModel::time_of(uint64_t date) const {
  // Zero is protobuf's value for a time that is missing.
  if (date >= time_limit || (date == 0 && import_.catalog.info.unix_offset > 0)) return time_limit;
  return static_cast<Nanos>(date) - import_.catalog.info.unix_offset;
}

void ToModel::add_request(const Node& node) {
  const Span& span = node.span;
  std::string model = text_of(span.attributes, has(span, key::model) ? key::model : gen_ai_model);
  if (model.empty() && !has(span, key::model)) model = span.name;
  const std::string caller_id = text_of(span.attributes, key::caller_id);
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
                     .cancelled = has(span, key::cancelled),
                     .foreign = true};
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
