#include <fmt/format.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "questions/sections.hpp"
#include "questions/waits/wording.hpp"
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

std::string sentences_of(const Cause& cause, const Report& report) {
  const CauseKind& wording = cause.kind;
  constexpr std::string_view next = "Next is {second}, with {second_part}.";
  std::string pattern(wording.sentence);
  const std::string_view without_zones =
      report.samples.all.samples > 0 ? "Add zones to the program, or see the section samples."
                                     : "Add zones to the program, or record it with --sample.";
  std::string_view advice = cause.subject.name == no_zone ? without_zones : wording.advice;
  if (!cause.advice.empty()) advice = "{advice}";
  for (const std::string_view more :
       {cause.subject.name.empty() ? "" : wording.detail, cause.second.name.empty() ? "" : next,
        cause.evidence.empty() ? "" : std::string_view("{evidence}"), advice}) {
    if (!more.empty()) pattern.append(" ").append(more);
  }
  const auto whole_percent = [](double share) { return fmt::format("{:.0f}%", 100 * share); };
  return fmt::format(
      fmt::runtime(pattern), fmt::arg("time", format_duration(cause.time)),
      fmt::arg("share", whole_percent(cause.share)), fmt::arg("count", format_count(cause.count)),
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
    if (families[0].name != name_of(Family::other)) {
      text += fmt::format("; the largest family of its work is {}, with {}", families[0].name,
                          percent(families[0].sum.time, all));
    }
    // That much could hide a cause. Draws have no family, and none is expected of them.
    const Nanos unknown = sum_of(families, name_of(Family::other)).time;
    if (unknown >= all / 10 && unknown > 0 && has_kernels) {
      text += fmt::format(". Of its work, {} is of no known family", percent(unknown, all));
      if (report.causes.empty()) text += ", and may hide communication or element-wise kernels";
    }
    if (span < (report.info.end - report.info.start) / 10)
      text += ". That is only " + format_duration(span) + " of the trace";
    if (sum_of(report.evidence.gpu.idle, idle::start_up).time > span / 100)
      text += ". The causes leave start-up out of the GPU's time";
    return text + ".";
  }
  std::vector<std::string> sentences;
  if (!report.busiest_zone.empty()) {
    sentences.push_back(fmt::format("The most self time, {:.1f}% of that in all zones, is in {}.",
                                    100 * report.busiest_share, brief(report.busiest_zone)));
  }
  Nanos on_path = 0;
  for (const Doing& doing : report.waits.path) add_to(on_path, doing.time);
  if (const auto& path = report.waits.path;
      !path.empty() && path[0].reason && path[0].time >= on_path / 5) {
    sentences.push_back(fmt::format("The largest part of the first thread's time, {}, goes to {}.",
                                    percent(path[0].time, on_path), printable(words_for(path[0]))));
  } else if (const auto& functions = report.samples.functions; !functions.empty()) {
    sentences.push_back(fmt::format("The most CPU time, {}, is in {}.",
                                    percent(functions[0].self.time, report.samples.all.time),
                                    brief(functions[0].name)));
  }
  return fmt::to_string(fmt::join(sentences, " "));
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
  if (summary.empty() && report.causes.empty()) return;
  page.heading("Diagnosis");
  size_t number = 0;
  for (const Cause& cause : report.causes) {
    page.item(++number, sentences_of(cause, report), cause.kind.section,
              cause.event.empty() ? lead_to(cause.at, cause.length) : lead_to(cause.event));
  }
  page.note((report.causes.empty() ? "No cause of lost time stands out. " : "") + summary);
}

}  // namespace skein::questions
