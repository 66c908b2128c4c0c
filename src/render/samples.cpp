#include "render/samples.hpp"

#include <fmt/core.h>

#include "base/units.hpp"

namespace skein::render {
namespace {

using analysis::FunctionRow;
using analysis::SampledThreadRow;
using Kind = Table::Kind;

void write_functions(Page& page, std::string_view title, const std::vector<FunctionRow>& rows,
                     Nanos whole) {
  page.section(
      title,
      {{"function", Kind::name},
       {"module", Kind::name, 2},
       {"self"},
       {"time", Kind::figure, 1},
       {"total"},
       {"time", Kind::figure, 3}},
      rows,
      [&](const FunctionRow& row) -> Cells {
        return {row.name,
                row.module,
                percent(row.self.time, whole),
                format_duration(row.self.time),
                percent(row.total.time, whole),
                format_duration(row.total.time)};
      },
      [](const FunctionRow& row) {
        return lead_to(row.self.samples > 0 ? row.name : "", static_cast<double>(row.self.time));
      });
}

}  // namespace

void write_samples(Page& page, const analysis::SampleFigures& figures) {
  std::vector<FunctionRow> rows = figures.functions;
  std::erase_if(rows, [](const FunctionRow& row) { return row.self.samples == 0; });
  write_functions(page, "Functions, by self time", rows, figures.all.time);
  rows = figures.functions;
  std::ranges::stable_sort(rows, std::greater(),
                           [](const FunctionRow& row) { return row.total.time; });
  write_functions(page, "Functions, by total time", rows, figures.all.time);
  if (figures.cut_short * 20 > figures.all.samples) {
    page.note(fmt::format(
        "In {} of the samples the outer callers are unknown, so totals are too low. "
        "A larger --sample-stack helps if stacks are deep; docs/recording/call-stacks.md has the "
        "other causes.",
        percent(static_cast<Nanos>(figures.cut_short), static_cast<Nanos>(figures.all.samples))));
  }

  page.section("Threads on and off the CPU",
               {{"thread", Kind::name},
                {"tid"},
                {"pid", Kind::figure, 2},
                {"running"},
                {"blocked"},
                {"preempted"},
                {"switches", Kind::figure, 1}},
               figures.threads, [](const SampledThreadRow& row) -> Cells {
                 return {row.name,
                         std::to_string(row.tid),
                         std::to_string(row.pid),
                         format_duration(row.running.time),
                         format_duration(static_cast<Nanos>(row.blocked)),
                         format_duration(static_cast<Nanos>(row.preempted)),
                         format_count(row.switches)};
               });
}

void write_samples(Json& json, const analysis::SampleFigures& figures) {
  json.rows("functions", figures.functions, [&](const FunctionRow& row) {
    json.field("name", row.name)
        .field("module", row.module)
        .field("self_samples", row.self.samples)
        .field("total_samples", row.total.samples)
        .field("self_ns", row.self.time)
        .field("total_ns", row.total.time);
  });
  json.rows("sampled_threads", figures.threads, [&](const SampledThreadRow& row) {
    json.field("pid", row.pid)
        .field("tid", row.tid)
        .field("name", row.name)
        .field("samples", row.running.samples)
        .field("running_ns", row.running.time)
        .field("blocked_ns", row.blocked)
        .field("preempted_ns", row.preempted)
        .field("switches", row.switches);
  });
}

}  // namespace skein::render
