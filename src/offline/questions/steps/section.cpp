#include "questions/sections.hpp"

namespace skein::questions {
namespace {

void write_differences(Page& page, const StepRow& series) {
  page.list("differences", "Self time in a slow " + series.name + ", and in a typical one",
            series.differences, [&](Fields& row, const StepRow::Difference& zone) {
              row.name("name", "zone", zone.name)
                  .time("slow_ns", "slow", zone.in_slow)
                  .time("typical_ns", "typical", zone.in_typical)
                  .time("", "more", zone.in_slow - zone.in_typical)
                  .field("on_other_threads", zone.on_other_threads)
                  .word("", "threads", zone.on_other_threads ? "other" : "")
                  .leads_to(lead_to(Lead::Kind::zones, zone.name, static_cast<double>(zone.in_slow))
                                .within(series.all.longest_at, series.all.longest));
            });
}

void write_changes(Page& page, const StepRow& series) {
  page.list("changes", "What a slow " + series.name + " does more than a typical one",
            series.changes, [](Fields& row, const BudgetChange& change) {
              const BudgetPart& part = change.part;
              row.field("kind", words_for(part.spending).name)
                  .field("function", part.place.function)
                  .field("file", part.place.file)
                  .field("line", part.place.line)
                  .name("", "part", words_for(part))
                  .time("slow_ns", "slow", part.time)
                  .time("typical_ns", "typical", change.in_typical)
                  .time("", "more", change.growth());
            });
}

}  // namespace

void write_steps(Page& page, const Report& report) {
  page.list(
      "steps", "Frames and steps", report.evidence.steps, [&](Fields& row, const StepRow& series) {
        row.field("name", series.name)
            .field("found_at", series.landmark)
            .name("", "series",
                  series.is_found ? "from one " + brief_function(series.landmark) + " to the next"
                                  : series.name)
            .count("count", "count", series.all.count)
            .field("total_ns", series.all.time)
            .time("p50_ns", "p50", series.p50)
            .time("gpu_p50_ns", unless_zero("on the GPU"), series.gpu_p50)
            .time("p99_ns", {"p99", 1}, series.p99)
            .time("max_ns", "max", series.all.longest)
            .time("max_at_ns", {"at", 2}, series.all.longest_at - report.info.start)
            .count("slow", "slow", series.slow.count)
            .leads_to(lead_to(series.all.longest_at, series.all.longest).of(Lead::Kind::frames));
        row.below([&] {
          write_differences(page, series);
          write_changes(page, series);
        });
      });
}

}  // namespace skein::questions
