#include "formats/otlp/servers.hpp"

#include <algorithm>
#include <cmath>

#include "model/tokens.hpp"

namespace skein::otlp {
namespace {

using Nodes = std::vector<Node*>;
using Date = uint64_t;

constexpr std::string_view first_token_key = "gen_ai.latency.time_to_first_token";

// When a request reached each stage.
struct Progress {
  std::optional<Date> queued;
  std::optional<Date> admitted;
  std::optional<Date> first_token;
  Date last_token = 0;
};

// By start. It stops at the spans of other requests, which also ends any cycle of parents.
Nodes nodes_below(Node& top) {
  Nodes all = {&top};
  for (size_t i = 0; i < all.size(); ++i) {
    for (Node* child : all[i]->children) {
      if (child != &top && child->role == Role::zone && child->server == Server::other)
        all.push_back(child);
    }
  }
  all.erase(all.begin());
  std::ranges::stable_sort(all, {}, [](const Node* node) { return node->span.start; });
  return all;
}

Node* first_named(const Nodes& nodes, std::string_view name) {
  const auto found = std::ranges::find(nodes, name, [](const Node* n) { return n->span.name; });
  return found == nodes.end() ? nullptr : *found;
}

bool is_named(const Node& node, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, node.span.name) != names.end();
}

void absorb(Node& step, Node& request) {
  step.role = Role::step;
  step.owner = &request;
}

// The attribute is in seconds. One that does not fit into the span has some other unit.
std::optional<uint64_t> latency_in(const Span& span, std::string_view attribute) {
  constexpr double slack = 1e6;
  const Value* value = find_arg(span.attributes, attribute);
  const double length = value == nullptr ? -1 : as_double(*value) * 1e9;
  const uint64_t whole = span.end - span.start;
  if (length >= 0 && length <= static_cast<double>(whole) + slack)
    return std::min(static_cast<uint64_t>(std::llround(length)), whole);
  return std::nullopt;
}

// The semantic conventions have renamed these.
std::optional<int64_t> usage_in(const Span& span, std::string_view name, std::string_view newer) {
  const std::optional<int64_t> count = integer_of(span.attributes, name);
  return count ? count : integer_of(span.attributes, newer);
}

std::optional<int64_t> output_of(const Span& span) {
  return usage_in(span, "gen_ai.usage.completion_tokens", "gen_ai.usage.output_tokens");
}

// The first token is counted from the request's arrival, and the rest are lengths on the engine's
// own clock. vLLM's first engine has no prefill or decode, and queues from the arrival.
Progress progress_by_totals(const Span& span) {
  const std::optional<uint64_t> first = latency_in(span, first_token_key);
  if (!first) return {};
  const auto queue = latency_in(span, "gen_ai.latency.time_in_queue");
  const auto prefill = latency_in(span, "gen_ai.latency.time_in_model_prefill");
  const auto decode = latency_in(span, "gen_ai.latency.time_in_model_decode");
  const uint64_t whole = latency_in(span, "gen_ai.latency.e2e").value_or(span.end - span.start);
  const uint64_t admitted =
      prefill ? *first - std::min(*prefill, *first) : std::min(queue.value_or(0), *first);
  Progress progress = {.admitted = span.start + admitted, .first_token = span.start + *first};
  if (queue) progress.queued = span.start + admitted - std::min(*queue, admitted);
  progress.last_token =
      std::min(span.start + (decode ? *first + *decode : std::max(whole, *first)), span.end);
  return progress;
}

void add_start(Node& request, const Progress& progress) {
  const Span& span = request.span;
  std::vector<Milestone>& all = request.milestones;
  all.push_back({"REQUEST_START", span.start});
  if (const auto count = usage_in(span, "gen_ai.usage.prompt_tokens", "gen_ai.usage.input_tokens"))
    all.push_back({prompt_activity, span.start, *count});
  if (progress.queued) all.push_back({"QUEUE_START", *progress.queued});
  if (!progress.admitted) return;
  all.push_back({"COMPUTE_START", *progress.admitted});
  if (const auto count =
          usage_in(span, "gen_ai.usage.cached_tokens", "gen_ai.usage.cache_read.input_tokens"))
    all.push_back({cached_activity, *progress.admitted, *count});
}

void add_averaged_output(Node& request, const Progress& progress) {
  const int64_t count = output_of(request.span).value_or(0);
  if (!progress.first_token || count <= 0) return;
  request.milestones.push_back({output_activity, *progress.first_token});
  if (count > 1)
    request.milestones.push_back({output_activity, progress.last_token, count - 1, true});
}

void add_end(Node& request, const Progress& progress) {
  if (progress.admitted)
    request.milestones.push_back(
        {"COMPUTE_END", std::max(progress.last_token, *progress.admitted)});
  request.milestones.push_back({"REQUEST_END", request.span.end});
}

void read_totals(Node& request, const Progress& progress) {
  add_start(request, progress);
  add_averaged_output(request, progress);
  add_end(request, progress);
}

// A request that SGLang retracts loses its cache, and goes on with a new prefill.
void add_retractions(Node& request, const Node& thread, const Nodes& stages) {
  std::vector<Date> prefills;
  std::vector<Date> retractions;
  const auto look_at = [&](const Node* node) {
    if (is_named(*node, {"prefill_forward", "chunked_prefill"}))
      prefills.push_back(node->span.start);
    for (const SpanEvent& event : node->span.events) {
      if (event.name == "retract") retractions.push_back(event.time);
    }
  };
  std::ranges::for_each(stages, look_at);
  look_at(&thread);
  for (const Date date : retractions) {
    const auto resumed = std::ranges::lower_bound(prefills, date);
    request.milestones.push_back({preempt_start, date});
    if (resumed != prefills.end()) request.milestones.push_back({preempt_end, *resumed});
  }
}

// Each thread that handles the request has a span, with one for each stage below it. All ranks of a
// scheduler report the same stages, so one of them is enough.
void read_sglang(Node& request) {
  const Nodes all = nodes_below(request);
  request.was_aborted =
      text_of(request.span.attributes, "gen_ai.response.finish_reasons").find("abort") !=
      std::string::npos;
  const Node* prefill = first_named(all, "prefill_forward");
  if (prefill == nullptr) return read_totals(request, progress_by_totals(request.span));

  const Nodes stages = nodes_below(*prefill->parent);
  Progress progress = {{}, prefill->span.start, prefill->span.end, prefill->span.end};
  if (const Node* queue = first_named(stages, "prefill_waiting"))
    progress.queued = queue->span.start;
  std::vector<Date> tokens;
  for (const Node* stage : stages) {
    if (is_named(*stage, {"prefill_forward", "decode_loop"})) tokens.push_back(stage->span.end);
    if (is_named(*stage, {"decode_forward", "decode_loop"}))
      progress.last_token = std::max(progress.last_token, stage->span.end);
  }
  std::ranges::sort(tokens);
  add_start(request, progress);
  add_retractions(request, *prefill->parent, stages);
  // Low trace levels have no span for each step, and speculation makes several tokens in one.
  const int64_t count = output_of(request.span).value_or(std::ssize(tokens));
  if (count > std::ssize(tokens)) {
    add_averaged_output(request, progress);
  } else {
    // An overlapping scheduler may run one step too many.
    tokens.resize(std::max<int64_t>(count, 0));
    for (const Date date : tokens) request.milestones.push_back({output_activity, date});
    if (!tokens.empty()) progress.last_token = tokens.back();
  }
  add_end(request, progress);
  for (Node* node : all) {
    if (node->span.name == "decode_loop") absorb(*node, request);
  }
}

void read_tgi(Node& request) {
  const Nodes all = nodes_below(request);
  Progress progress;
  if (const Node* queue = first_named(all, "queued")) progress.queued = queue->span.start;
  if (const Node* step = first_named(all, "infer")) progress.admitted = step->span.start;
  add_start(request, progress);
  for (Node* node : all) {
    if (!is_named(*node, {"queued", "infer", "waiting", "send_generation"})) continue;
    absorb(*node, request);
    if (const int64_t count = tokens_sent_in(node->span).value_or(0); count > 0) {
      request.milestones.push_back({output_activity, node->span.start, count});
      progress.last_token = node->span.start;
    }
  }
  add_end(request, progress);
}

// The outermost of the router's handlers above a span `queued`, which call one another.
Node* tgi_handler_above(const Node& queue) {
  constexpr int most_levels = 12;
  Node* handler = nullptr;
  Node* above = queue.parent;
  if (above == nullptr || !is_named(*above, {"schedule", "generate_stream"})) return nullptr;
  for (int i = 0; i < most_levels && above != nullptr && above->thread == queue.thread; ++i) {
    if (is_named(*above, {"generate", "generate_stream", "compat_generate", "completions",
                          "chat_completions", "vertex_compatibility"}))
      handler = above;
    above = above->parent;
  }
  return handler;
}

void find_server(Node& node) {
  if (node.role != Role::zone) return;
  if (has(node.span, "rid") && node.span.name.find("Req ") != std::string_view::npos) {
    node.server = Server::sglang;
  } else if (has(node.span, first_token_key)) {
    node.server = Server::vllm;
  } else if (node.span.name == "queued") {
    Node* handler = tgi_handler_above(node);
    if (handler != nullptr && handler->role == Role::zone) handler->server = Server::tgi;
  }
}

}  // namespace

void find_generations(std::vector<Node>& nodes, bool as_zones) {
  std::ranges::for_each(nodes, find_server);
  if (as_zones) return;
  for (Node& node : nodes) {
    if (node.server == Server::other) continue;
    node.role = Role::request;
    if (node.server == Server::vllm) read_totals(node, progress_by_totals(node.span));
    if (node.server == Server::sglang) read_sglang(node);
    if (node.server == Server::tgi) read_tgi(node);
  }
}

std::optional<int64_t> tokens_sent_in(const Span& span) {
  if (span.name != "send_generation") return std::nullopt;
  if (const std::optional<int64_t> count = integer_of(span.attributes, key::tokens)) return count;
  constexpr std::string_view opening = ", tokens: Some(Tokens { ids: [";
  const std::string text = text_of(span.attributes, "generation");
  const size_t found = text.find(opening);
  if (found == std::string::npos) return 1;
  std::string_view ids = std::string_view(text).substr(found + opening.size());
  ids = ids.substr(0, ids.find(']'));
  return ids.empty() ? 0 : std::ranges::count(ids, ',') + 1;
}

}  // namespace skein::otlp
