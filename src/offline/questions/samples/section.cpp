#include <fmt/core.h>

#include "base/units.hpp"
#include "questions/sections.hpp"
#include "questions/shared/own_code.hpp"

namespace skein::questions {
namespace {

void write_functions(Page& page, std::string_view key, std::string_view title,
                     const std::vector<FunctionRow>& rows, Nanos whole) {
  page.list(key, title, rows, [&](Fields& row, const FunctionRow& function) {
    row.name("name", "function", function.name)
        .name("module", {"module", 2}, function.module)
        .field("self_samples", function.self.samples)
        .field("total_samples", function.total.samples)
        .cell("self", percent(function.self.time, whole))
        .time("self_ns", {"time", 1}, function.self.time)
        .cell("total", percent(function.total.time, whole))
        .time("total_ns", {"time", 3}, function.total.time)
        .leads_to(lead_to(Lead::Kind::samples, function.self.samples > 0 ? function.name : "",
                          static_cast<double>(function.self.time)));
  });
}

}  // namespace

void write_samples(Page& page, const Report& report) {
  const SampleFigures& figures = report.samples;
  // A function with a sample or two is there by chance.
  const uint64_t least = page.style().rows.asked || report.is_timeless ? 1 : 3;
  const auto is_rare = [&](const LineRow& line) { return line.own.samples < least; };
  page.list("lines", "Lines, with the libraries that they call",
            page.without(figures.lines, is_rare), [&](Fields& row, const LineRow& line) {
              row.field("function", line.function)
                  .field("file", line.file)
                  .field("line", line.line)
                  .name("", "line", place_text(line.function, line.file, line.line))
                  .field("samples", line.own.samples)
                  .cell("share", percent(line.own.time, figures.all.time))
                  .time("time_ns", "time", line.own.time);
            });
  const auto only_calls = [&](const FunctionRow& function) {
    return function.self.samples < least;
  };
  write_functions(page, "functions", "Functions, by self time",
                  page.without(figures.functions, only_calls), figures.all.time);
  std::vector<FunctionRow> by_total =
      page.without(figures.functions,
                   [&](const FunctionRow& function) { return function.total.samples < least; });
  std::ranges::stable_sort(by_total, std::greater(),
                           [](const FunctionRow& function) { return function.total.time; });
  write_functions(page, "", "Functions, by total time", by_total, figures.all.time);
  const bool has_table = page.is_for_people() && !by_total.empty();
  if (has_table && figures.unsampled > figures.all.time / 10) {
    page.note(fmt::format(
        "Threads ran for {} more, which no sample caught. That is time in short threads, and in "
        "the kernel unless you may sample it.",
        format_duration(figures.unsampled)));
  }
  if (has_table && figures.cut_short * 20 > figures.all.samples) {
    page.note(fmt::format(
        "In {} of the samples the outer callers are unknown, so totals are too low. "
        "A larger --sample-stack helps if stacks are deep; docs/recording/call-stacks.md has the "
        "other causes.",
        percent(static_cast<Nanos>(figures.cut_short), static_cast<Nanos>(figures.all.samples))));
  }

  // Threads that hardly ever ran would crowd out the others.
  const Nanos busiest = figures.threads.empty() ? 0 : figures.threads[0].running.time;
  const auto is_idle = [&](const SampledThreadRow& thread) {
    return !page.style().rows.asked && thread.running.time < busiest / 100;
  };
  page.list("sampled_threads", "Threads on and off the CPU", page.without(figures.threads, is_idle),
            [&](Fields& row, const SampledThreadRow& thread) {
              row.name("name", "thread", thread.name)
                  .id("tid", "tid", thread.tid)
                  .id("pid", {"pid", 2}, thread.pid)
                  .field("samples", thread.running.samples)
                  .time("running_ns", busiest > 0 ? "running" : "", thread.running.time)
                  .time("preempted_ns", "runnable", static_cast<Nanos>(thread.preempted))
                  .time("blocked_ns", "waiting", static_cast<Nanos>(thread.blocked))
                  .count("switches", {"switches", 1}, thread.switches)
                  .count("cycles", unless_zero({"cycles", 3}), thread.cycles)
                  .count("instructions", unless_zero({"instructions", 4}), thread.instructions)
                  .count("cache_misses", unless_zero({"cache misses", 5}), thread.cache_misses);
            });
}

}  // namespace skein::questions
