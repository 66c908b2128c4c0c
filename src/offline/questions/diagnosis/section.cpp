#include <fmt/format.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "questions/sections.hpp"
#include "render/fit.hpp"

namespace skein::questions {
namespace {

// In "zone > operator > call", each part is shortened alone.
std::string brief(std::string_view name) {
  constexpr std::string_view separator = " > ";
  const size_t last = name.rfind(separator);
  if (last == std::string_view::npos) return render::shorten(printable(name), 70);
  const size_t first = name.find(separator);
  std::string text = render::shorten(printable(name.substr(0, first)), 40);
  if (first < last) text += render::shorten(printable(name.substr(first, last - first)), 40);
  return text + render::shorten(printable(name.substr(last)), 60);
}

std::string where_is(const Cause& cause) {
  const CodeLine& place = cause.place;
  if (place.function.empty()) return cause.program.empty() ? "unnamed code" : brief(cause.program);
  const std::string text = printable(place_text(
      render::shorten(printable(brief_function(place.function)), 70), place.file, place.line));
  return cause.program.empty() ? text : text + " of " + brief(cause.program);
}

std::string pattern_of(const Cause& cause, const Report& report) {
  const CauseKind& wording = cause.kind;
  std::string pattern(wording.sentence);
  const auto add = [&](bool is_wanted, std::string_view more) {
    if (is_wanted && !more.empty()) pattern.append(" ").append(more);
  };
  add(!cause.subject.name.empty(), wording.detail);
  add(!cause.second.name.empty(), "Next is {second}, with {second_part}.");
  add(!cause.evidence.empty(), "{evidence}");
  const std::string place = place_text(cause.place);
  add(!place.empty() && pattern.find("{place}") == std::string::npos &&
          cause.evidence.find(place) == std::string::npos && cause.subject.name != place,
      "Look at {place}.");
  const bool is_nowhere = cause.subject.name == no_zone && place.empty();
  add(!cause.advice.empty(), "{advice}");
  add(cause.advice.empty() && !is_nowhere, wording.advice);
  add(cause.advice.empty() && is_nowhere && report.samples.all.samples > 0,
      "See the section samples for what ran outside all zones.");
  return pattern;
}

std::string sentences_of(const Cause& cause, const Report& report) {
  const std::string pattern = pattern_of(cause, report);
  const std::string& subject = report.host.budget.subject;
  const auto whole_percent = [](double share) { return fmt::format("{:.0f}%", 100 * share); };
  return fmt::format(
      fmt::runtime(pattern), fmt::arg("time", format_duration(std::max(cause.time, cause.spent))),
      fmt::arg("whole",
               report.host.budget.count == 1 ? "the " + brief(subject) : "the steps' time"),
      fmt::arg("place", where_is(cause)), fmt::arg("share", whole_percent(cause.share)),
      fmt::arg("count", format_count(cause.count)),
      fmt::arg("at", format_duration(cause.at - report.info.start)),
      fmt::arg("subject", brief(cause.subject.name)),
      fmt::arg("model", cause.model.empty() ? "the server" : brief(cause.model)),
      fmt::arg("part", whole_percent(cause.subject.share)),
      fmt::arg("evidence", printable(cause.evidence)), fmt::arg("advice", printable(cause.advice)),
      fmt::arg("second", brief(cause.second.name)),
      fmt::arg("second_part", whole_percent(cause.second.share)));
}

// Where the time goes, whether or not that is a fault.
std::string summary_of(const Report& report) {
  Nanos busy = 0;
  Nanos span = 0;
  for (const DeviceRow& row : report.devices) {
    add_to(busy, row.busy);
    add_to(span, row.busy + row.idle);
  }
  if (const auto& families = report.evidence.gpu.families; span > 0 && !families.empty()) {
    std::string text =
        "From its first operation to its last the GPU is busy for " + percent(busy, span);
    const Nanos all = sum_of(families).time;
    const bool has_kernels =
        std::ranges::count(report.gpu_ops, name_of(GpuOpKind::kernel), &TimeRow::kind) > 0;
    if (const Nanos shown = sum_of(report.evidence.gpu.idle, idle::display).time; shown > span / 5)
      text += ", and waits for the display for " + percent(shown, span);
    if (families[0].name != name_of(Family::other)) {
      text += fmt::format("; the largest family of its work is {}, with {}", families[0].name,
                          percent(families[0].sum.time, all));
    }
    // That much could hide a cause. Draws have no family, and none is expected of them.
    const Nanos unknown = sum_of(families, name_of(Family::other)).time;
    if (unknown >= all / 10 && unknown > 0 && has_kernels &&
        (unknown < all || report.causes.empty())) {
      text += fmt::format(". Of its work, {} is of no known family", percent(unknown, all));
      if (report.causes.empty()) text += ", and may hide communication or element-wise kernels";
    }
    if (span < (report.info.end - report.info.start) / 10)
      text += ". That is only " + format_duration(span) + " of the trace";
    if (sum_of(report.evidence.gpu.idle, idle::start_up).time > span / 100)
      text += ". The causes leave start-up out of the GPU's time";
    return text + ".";
  }
  if (const BudgetPart* phase = report.budget.largest({Spending::phase})) {
    return fmt::format("The largest part of a request's time, {}, is {}.",
                       percent(phase->time, report.budget.time), words_for(*phase));
  }
  std::vector<std::string> sentences;
  if (!report.busiest_zone.empty()) {
    sentences.push_back(fmt::format("The most self time, {:.1f}% of that in all zones, is in {}.",
                                    100 * report.busiest_share, brief(report.busiest_zone)));
  }
  const Budget& budget = report.host.budget;
  if (!budget.parts.empty()) {
    sentences.push_back(fmt::format("The largest part of the time, {}, goes to {}.",
                                    percent(budget.parts[0].time, budget.time),
                                    printable(words_for(budget.parts[0]))));
  } else if (const auto& functions = report.samples.functions; !functions.empty()) {
    sentences.push_back(fmt::format("The most CPU time, {}, is in {}.",
                                    percent(functions[0].self.time, report.samples.all.time),
                                    brief(functions[0].name)));
  }
  return fmt::to_string(fmt::join(sentences, " "));
}

// It is no fault of the program's, but it makes every figure larger.
void note_busy_machine(Page& page, const Budget& budget) {
  const Nanos held_up = budget.time_of(Spending::processor);
  if (held_up < 50'000'000 || held_up < budget.time / 5) return;
  page.note(fmt::format("The machine was busy: for {} of the time, other work had the processors.",
                        percent(held_up, budget.time)));
}

}  // namespace

void write_diagnosis(Page& page, const Report& report) {
  const std::string summary = summary_of(report);
  page.field("summary", summary);
  page.list("diagnosis", "", report.causes, [&](Fields& row, const Cause& cause) {
    row.field("cause", cause.kind.name)
        .field("time_ns", cause.time)
        .field("share", cause.share)
        .field("count", cause.count)
        .field("at_ns", cause.at - report.info.start)
        .field("subject", cause.subject.name)
        .field("subject_share", cause.subject.share)
        .field("function", cause.place.function)
        .field("file", cause.place.file)
        .field("line", cause.place.line)
        .field("section", cause.kind.section)
        .field("text", sentences_of(cause, report));
  });
  page.list("unknowns", "", report.unknowns, [](Fields& row, const Unknown& unknown) {
    row.field("unknown", unknown.name)
        .field("text", unknown.text)
        .field("command", unknown.command);
  });
  if (summary.empty() && report.causes.empty()) return;
  page.heading("Diagnosis");
  size_t number = 0;
  for (const Cause& cause : report.causes) {
    page.item(++number, sentences_of(cause, report), cause.kind.section,
              cause.event.empty() ? lead_to(cause.at, cause.length) : Lead{.name = cause.event});
  }
  if (report.causes.empty()) {
    const bool is_open = std::ranges::any_of(
        report.unknowns, [](const Unknown& unknown) { return unknown.name != "steps"; });
    // Another tool's samples alone have no budget, so no rule has judged them.
    const bool is_unjudged =
        report.is_timeless ||
        (report.samples.all.samples > 0 && report.budget.parts.empty() && report.totals.zones == 0);
    std::string verdict = is_open ? "" : "No cause of lost time stands out. ";
    if (is_unjudged)
      verdict = "The profile does not tell what the run waited for, so no cause is named. ";
    page.note(verdict + summary);
  } else if (!report.devices.empty()) {
    page.note(summary);
  }
  note_busy_machine(page, report.host.budget);
  for (const Unknown& unknown : report.unknowns) {
    page.note(unknown.text + (unknown.command.empty() ? "" : " To find out, run:"));
    if (!unknown.command.empty()) page.line("    " + unknown.command);
  }
}

}  // namespace skein::questions
