#include "render/requests_text.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "base/units.hpp"

namespace skein::render {
namespace {

using analysis::Measure;
using analysis::ModelRow;
using analysis::Report;
using analysis::RequestRow;
using analysis::Spread;
using Kind = Table::Kind;

std::string duration(double ns) {
  return format_duration(std::llround(ns));
}

Cells cells_of(std::string name, const Spread& spread) {
  return {std::move(name), duration(spread.mean), format_duration(spread.p50),
          format_duration(spread.p95), format_duration(spread.p99)};
}

Table phase_table(const ModelRow& row) {
  Table table({{"phase", Kind::word},
               {"mean"},
               {"p50"},
               {"p95", Kind::figure, 2},
               {"p99"},
               {"slowest 1%", Kind::figure, 3},
               {"vs median", Kind::figure, 1}});
  const auto add = [&](std::string name, const Measure& measure) {
    if (measure.spread.count == 0) return;
    Cells cells = cells_of(std::move(name), measure.spread);
    const bool compares = row.count > 1;
    cells.push_back(compares ? duration(measure.in_slowest) : "");
    cells.push_back(
        compares ? (measure.difference() >= 0 ? "+" : "") + duration(measure.difference()) : "");
    table.add_row(cells, {.amount = measure.spread.mean});
  };
  for (size_t i = 0; i < phase_count; ++i) {
    const auto phase = static_cast<Phase>(i);
    // Without a front end, the handler is all there is.
    if (phase == Phase::handler && row.key.protocol.empty()) continue;
    if (phase == Phase::first_response && row.between_responses.count == 0) continue;
    const bool is_part = std::ranges::count(latency_parts, phase) != 0;
    const size_t indent = (is_part ? 2 : 0) + (is_subphase(phase) ? 4 : 0);
    add(std::string(indent, ' ') + phase_text(phase), row[phase]);
  }
  if (row.between_responses.count > 0) {
    Cells cells = cells_of("between responses", row.between_responses);
    cells.resize(cells.size() + 2);
    table.add_row(cells);
  }
  if (row.gpu.spread.max > 0) add("GPU time", row.gpu);
  return table;
}

std::string tail_sentence(const ModelRow& row) {
  const double more = row[Phase::latency].difference();
  if (more <= 0) return "";
  const Phase most = row.tail_phase();
  return fmt::format("The slowest 1% take {} longer than the median, {} of it in {}.",
                     duration(more), duration(row[most].difference()), phase_text(most));
}

void write_model(Page& page, const ModelRow& row) {
  std::string title = fmt::format("Requests to {}", model_text(row.key));
  if (!row.key.protocol.empty()) title += fmt::format(" over {}", row.key.protocol);
  title += ": " + format_count(row.count);
  if (row.cancelled > 0) title += fmt::format(", and {} cancelled", format_count(row.cancelled));
  if (row.incomplete > 0) title += fmt::format(", and {} incomplete", format_count(row.incomplete));
  page.heading(title);
  if (row.count == 0) return;
  page.table(phase_table(row));
  std::string note = tail_sentence(row);
  if (row.has_few_samples()) {
    if (!note.empty()) note += ' ';
    note += fmt::format("Too few samples: p99 and the slowest 1% rest on {}; record {} or more.",
                        format_count(row.slowest_count(), "request"),
                        format_count(ModelRow::enough_for_a_tail));
  }
  if (!note.empty()) page.note(note);
}

void write_batches(Page& page, const analysis::RequestFigures& figures) {
  page.section(
      "Batches",
      {{"batch", Kind::name},
       {"count"},
       {"mean size"},
       {"p50", Kind::figure, 2},
       {"max", Kind::figure, 1},
       {"GPU time"},
       {"source", Kind::word}},
      figures.batches,
      [](const analysis::BatchRow& row) -> Cells {
        const double mean = static_cast<double>(row.members) / static_cast<double>(row.count);
        return {row.name,
                format_count(row.count),
                fmt::format("{:.2f}", mean),
                format_count(row.median_size()),
                format_count(row.sizes.rbegin()->first),
                row.gpu == 0 ? "" : format_duration(static_cast<Nanos>(row.gpu)),
                row.inferred ? "inferred" : ""};
      },
      [](const analysis::BatchRow& row) { return lead_to(row.name); });
}

void write_shares(Page& page, const Report& report) {
  const analysis::GpuShares& shares = report.requests.gpu;
  const auto busy = static_cast<Nanos>(report.busy_time());
  if (busy == 0) return;
  Table table({{"charged to", Kind::name}, {"GPU time"}, {"share"}});
  const auto add = [&](const std::string& name, uint64_t time) {
    const auto ns = static_cast<Nanos>(time);
    table.add_row({name, format_duration(ns), percent(ns, busy)},
                  {.amount = static_cast<double>(time)});
  };
  std::vector<std::pair<analysis::ModelKey, uint64_t>> models(shares.models.begin(),
                                                              shares.models.end());
  std::ranges::stable_sort(models, std::greater(), [](const auto& each) { return each.second; });
  for (const auto& [key, time] : std::span(models).first(page.room_for(models.size())))
    add(model_text(key), time);
  add("unattributed", shares.unattributed());
  if (shares.of_untraced_members > 0) {
    add("  members not traced", shares.of_untraced_members);
    add("  outside any batch", shares.outside_batches);
  }
  add("busy", report.busy_time());
  page.heading(report.requests.is_inferred() ? "GPU time of requests, inferred"
                                             : "GPU time of requests");
  page.table(table);
  page.note_left_out(models.size());
  if (report.requests.is_inferred()) page.note(inference_note);
}

void write_slowest(Page& page, const Report& report) {
  constexpr size_t few = 5;
  std::vector<RequestRow> rows = report.requests.slowest;
  if (rows.empty()) return;
  std::set<int64_t> processes;
  for (const RequestRow& row : rows) processes.insert(row.pid);
  const size_t shown = page.style().rows.room_for(rows.size(), few);
  if (shown < rows.size()) rows.erase(rows.begin() + static_cast<ptrdiff_t>(shown), rows.end());

  page.section(
      "Slowest requests",
      {{"id"},
       {"model", Kind::name},
       {"caller's id", Kind::name, 3},
       {"at", Kind::figure, 2},
       {"latency"},
       {"GPU time", Kind::figure, 1},
       {"longest phase", Kind::word, 4}},
      rows,
      [&](const RequestRow& row) -> Cells {
        const auto length = [&](Phase phase) { return row.phases[phase].value_or(0); };
        const Phase longest = std::ranges::max(latency_parts, {}, length);
        return {processes.size() > 1 ? fmt::format("{}:{}", row.pid, row.number)
                                     : std::to_string(row.number),
                model_text(row.key),
                row.caller_id,
                format_duration(row.start - report.info.start),
                format_duration(row.phases.latency()),
                row.gpu == 0 ? "" : format_duration(row.gpu),
                fmt::format("{} {}", phase_text(longest), format_duration(length(longest)))};
      },
      [](const RequestRow& row) -> Lead {
        return {.requests = {request_key(row.pid, row.number)},
                .amount = static_cast<double>(row.phases.latency())};
      });
  page.hint("--request ID explains one, and --rows N lists up to a hundred.");
}

}  // namespace

void write_requests(Page& page, const Report& report) {
  const std::vector<ModelRow>& models = report.requests.models;
  if (models.empty() && report.requests.batches.empty()) return;
  for (const ModelRow& row : std::span(models).first(page.room_for(models.size())))
    write_model(page, row);
  page.note_left_out(models.size());
  write_batches(page, report.requests);
  write_shares(page, report);
  write_slowest(page, report);
}

std::string model_text(const analysis::ModelKey& key) {
  const std::string name = key.model.empty() ? "(no model)" : key.model;
  return key.version < 0 ? name : fmt::format("{} v{}", name, key.version);
}

std::string phase_text(Phase phase) {
  if (phase == Phase::handler_overhead) return "in handler";
  if (phase == Phase::front_end_overhead) return "in front end";
  std::string text(name_of(phase));
  std::ranges::replace(text, '_', ' ');
  return text;
}

}  // namespace skein::render
