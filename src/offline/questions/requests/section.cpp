#include <fmt/format.h>
#include <cmath>

#include "base/units.hpp"
#include "questions/requests/wording.hpp"

namespace skein::questions {
namespace {

std::string mean_text(double ns) {
  return format_duration(std::llround(ns));
}

// `compared` is null for a figure in which the slowest requests are not told apart.
void describe_spread(Fields& row, const std::string& name, const Spread& spread,
                     const Measure* compared) {
  row.word("", "phase", name)
      .field("count", spread.count)
      .field("mean_ns", spread.mean)
      .cell("mean", mean_text(spread.mean))
      .time("p50_ns", "p50", spread.p50)
      .time("p95_ns", {"p95", 2}, spread.p95)
      .time("p99_ns", "p99", spread.p99)
      .field("max_ns", spread.max)
      .field("exact_percentiles", spread.exact)
      .leads_to({.amount = spread.mean});
  std::string slowest;
  std::string more;
  if (compared != nullptr) {
    row.field("slowest_mean_ns", compared->in_slowest).field("middle_mean_ns", compared->in_middle);
    slowest = mean_text(compared->in_slowest);
    more = (compared->difference() >= 0 ? "+" : "") + mean_text(compared->difference());
  }
  row.cell({"slowest 1%", 3}, slowest).cell({"vs median", 1}, more);
}

void write_phases(Page& page, const ModelRow& model) {
  std::vector<Fields> rows;
  const auto add = [&](std::string_view key, const std::string& name, const Spread& spread,
                       const Measure* compared, bool is_dull) {
    if (spread.count == 0 || (is_dull && page.is_for_people())) return;
    if (model.count <= 1 && page.is_for_people()) compared = nullptr;
    page.keyed_row(rows, key, [&](Fields& row) { describe_spread(row, name, spread, compared); });
  };
  for (size_t i = 0; i < phase_count; ++i) {
    const auto phase = static_cast<Phase>(i);
    const bool is_part = std::ranges::count(latency_parts, phase) != 0;
    const size_t indent = (is_part ? 2 : 0) + (is_subphase(phase) ? 4 : 0);
    // Without a front end the handler is all there is, and without a stream so is the first
    // response.
    const bool is_dull = (phase == Phase::handler && model.key.protocol.empty()) ||
                         (phase == Phase::held_up && model[phase].spread.max <= 0) ||
                         (phase == Phase::first_response && model.between_responses.count == 0);
    add(name_of(phase), std::string(indent, ' ') + phase_text(phase), model[phase].spread,
        &model[phase], is_dull);
    if (phase == Phase::first_token)
      add("between_tokens", "between tokens", model.generation.between_tokens, nullptr, false);
  }
  add("between_responses", "between responses", model.between_responses, nullptr, false);
  add("gpu", "GPU time", model.gpu.spread, &model.gpu, model.gpu.spread.max <= 0);
  page.table_of(rows);
}

std::string tail_sentence(const ModelRow& row) {
  const double more = row[Phase::latency].difference();
  if (more <= 0) return "";
  const Phase most = row.tail_phase();
  return fmt::format("The slowest 1% take {} longer than the median, {} of it in {}.",
                     mean_text(more), mean_text(row[most].difference()), phase_text(most));
}

void write_model(Page& page, const ModelRow& row) {
  page.field("model", row.key.model)
      .field("version", row.key.version)
      .field("protocol", row.key.protocol)
      .field("count", row.count)
      .field("cancelled", row.cancelled)
      .field("incomplete", row.incomplete)
      .field("few_samples", row.has_few_samples());
  std::string title = fmt::format("Requests to {}", model_text(row.key));
  if (!row.key.protocol.empty()) title += fmt::format(" over {}", row.key.protocol);
  title += ": " + format_count(row.count);
  if (row.cancelled > 0) title += fmt::format(", and {} cancelled", format_count(row.cancelled));
  if (row.incomplete > 0) title += fmt::format(", and {} incomplete", format_count(row.incomplete));
  page.heading(title);
  if (row.count > 0 || row.generates()) write_phases(page, row);
  if (row.generates()) write_generation(page, row);
  if (row.count == 0) return;
  // The slowest of those that generate are mostly those that were asked for the most tokens.
  std::string note = row.generates() ? "" : tail_sentence(row);
  if (row.has_few_samples()) {
    if (!note.empty()) note += ' ';
    note += fmt::format("Too few samples: p99 and the slowest 1% rest on {}; record {} or more.",
                        format_count(row.slowest_count(), "request"),
                        format_count(ModelRow::enough_for_a_tail));
  }
  if (!note.empty()) page.note(note);
}

void write_batches(Page& page, const RequestFigures& figures) {
  page.list("batches", "Batches", figures.batches, [&](Fields& row, const BatchRow& batch) {
    const double mean = static_cast<double>(batch.members) / static_cast<double>(batch.count);
    row.name("name", "batch", batch.name)
        .count("count", "count", batch.count)
        .cell("mean size", fmt::format("{:.2f}", mean))
        .count("", {"p50", 2}, batch.median_size())
        .count("", {"max", 1}, batch.sizes.rbegin()->first)
        .time("gpu_ns", unless_zero("GPU time"), static_cast<Nanos>(batch.gpu))
        .time("cpu_ns", unless_zero("CPU time"), static_cast<Nanos>(batch.cpu))
        .field("inferred", batch.inferred)
        .word("", "source", batch.inferred ? "inferred" : "")
        .leads_to(lead_to(Lead::Kind::batches, batch.name));
    page.list("sizes", "", batch.sizes, [](Fields& size, const auto& counted) {
      size.field("size", counted.first).field("count", counted.second);
    });
  });
}

// One table serves the GPU and the CPU.
struct Resource {
  std::string_view name;
  std::string_view key;    // of a model's share
  std::string_view whole;  // what the shares add up to
};

void write_charges(Page& page, const Charged& shares, uint64_t whole, const Resource& resource,
                   std::string_view title) {
  std::vector<Fields> rows;
  const auto add = [&](std::string_view key, std::string_view name, uint64_t time) {
    const auto ns = static_cast<Nanos>(time);
    page.field(key, time);
    if (name.empty()) return;
    rows.emplace_back(nullptr)
        .name("", "charged to", name)
        .time("", std::string(resource.name), ns)
        .cell("share", percent(ns, static_cast<Nanos>(whole)))
        .leads_to({.amount = static_cast<double>(time)});
  };
  std::vector<std::pair<ModelKey, uint64_t>> models(shares.models.begin(), shares.models.end());
  page.list("models", "", models, [&](Fields& row, const auto& model) {
    row.field("model", model.first.model)
        .field("version", model.first.version)
        .field(resource.key, model.second);
  });
  std::ranges::stable_sort(models, std::greater(), [](const auto& model) { return model.second; });
  for (const auto& [key, time] : std::span(models).first(page.room_for(models.size())))
    add("", model_text(key), time);
  const bool has_untraced = shares.of_untraced_members > 0;
  add("unattributed_ns", "unattributed", shares.unattributed());
  add("untraced_members_ns", has_untraced ? "  members not traced" : "",
      shares.of_untraced_members);
  add("", has_untraced ? "  outside any batch" : "", shares.outside_batches);
  add("busy_ns", resource.whole, whole);
  if (whole == 0) return;
  page.heading(title);
  page.table_of(rows, models.size());
}

void write_all_charges(Page& page, const Report& report) {
  const RequestFigures& figures = report.requests;
  page.object("gpu_shares", [&] {
    const bool is_inferred = figures.is_inferred();
    write_charges(page, figures.gpu, report.busy_time(), {"GPU time", "gpu_ns", "busy"},
                  is_inferred ? "GPU time of requests, inferred" : "GPU time of requests");
    page.field("inferred", is_inferred);
    if (is_inferred && report.busy_time() > 0) page.note(inference_note);
  });
  uint64_t cpu = figures.cpu.unattributed();
  for (const auto& [model, time] : figures.cpu.models) cpu += time;
  if (cpu == 0) return;
  page.object("cpu_shares", [&] {
    write_charges(page, figures.cpu, cpu, {"CPU time", "cpu_ns", "in all batches"},
                  "CPU time of requests");
  });
}

void write_slowest(Page& page, const Report& report) {
  constexpr size_t few = 5;
  const std::vector<RequestRow>& all = report.requests.slowest;
  page.list(
      "slowest_requests", "Slowest requests",
      std::span(all).first(page.style().rows.room_for(all.size(), few)),
      [&](Fields& row, const RequestRow& request) {
        write_request_fields(page, request, report.info);
        const auto length = [&](Phase phase) { return request.phases[phase].value_or(0); };
        const Phase longest = request.phases.tokens.generates()
                                  ? std::ranges::max(generating_parts, {}, length)
                                  : std::ranges::max(latency_parts, {}, length);
        const std::string key = render::request_key(request.pid, request.number);
        row.cell("id", id_among(request, all))
            .name("", "model", model_text(request.key))
            .name("", {"caller's id", 3}, request.caller_id)
            .time("", {"at", 2}, request.start - report.info.start)
            .time("", "latency", request.phases.latency())
            .time("", unless_zero({"GPU time", 1}), request.gpu)
            .word("", {"longest phase", 4},
                  fmt::format("{} {}", phase_text(longest), format_duration(length(longest))))
            .leads_to({.requests = {key}, .amount = static_cast<double>(request.phases.latency())});
      });
  if (!all.empty()) page.hint("--request ID explains one, and --rows N lists up to a hundred.");
}

}  // namespace

void write_requests(Page& page, const Report& report) {
  const RequestFigures& figures = report.requests;
  page.each("requests", figures.models, [&](const ModelRow& model) { write_model(page, model); });
  write_delayed(page, report);
  write_load(page, report);
  write_batches(page, figures);
  if (!figures.models.empty() || !figures.batches.empty()) write_all_charges(page, report);
  write_slowest(page, report);
}

void write_request_fields(Page& page, const RequestRow& row, const TraceInfo& info) {
  page.field("id", row.number)
      .field("pid", row.pid)
      .field("model", row.key.model)
      .field("version", row.key.version)
      .field("caller_id", row.caller_id)
      .field("start_ns", row.start - info.start)
      .field("gpu_ns", row.gpu)
      .field("cpu_ns", row.cpu);
  if (const Tokens& tokens = row.phases.tokens; tokens.generates()) {
    if (tokens.prompt) page.field("prompt_tokens", *tokens.prompt);
    if (tokens.cached) page.field("cached_tokens", *tokens.cached);
    page.field("output_tokens", tokens.output);
  }
  if (row.held_by.time > 0) {
    page.object("held_by", [&] {
      page.field("id", row.held_by.number)
          .field("pid", row.holder_pid)
          .field("prompt_tokens", row.held_by.prompt_tokens)
          .field("time_ns", row.held_by.time);
    });
  }
  for (size_t i = 0; i < phase_count; ++i) {
    const auto phase = static_cast<Phase>(i);
    if (const auto length = row.phases[phase])
      page.field(std::string(name_of(phase)) + "_ns", *length);
  }
}

std::string id_among(const RequestRow& row, std::span<const RequestRow> all) {
  const bool has_one_process =
      std::ranges::count(all, row.pid, &RequestRow::pid) == std::ssize(all);
  return has_one_process ? std::to_string(row.number) : render::request_key(row.pid, row.number);
}

std::string model_text(const ModelKey& key) {
  const std::string name = key.model.empty() ? "(no model)" : key.model;
  return key.version < 0 ? name : fmt::format("{} v{}", name, key.version);
}

std::string phase_text(Phase phase) {
  if (phase == Phase::handler_overhead) return "in handler";
  if (phase == Phase::front_end_overhead) return "in front end";
  if (phase == Phase::held_up) return "held up by prompts";
  return spaced(name_of(phase));
}

}  // namespace skein::questions
