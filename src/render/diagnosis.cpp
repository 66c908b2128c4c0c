#include "render/diagnosis.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "model/vocabulary.hpp"
#include "render/fit.hpp"

namespace skein::render {
namespace {

using analysis::Cause;
using analysis::Report;

struct Wording {
  std::string_view section;  // where the figures are
  std::string_view sentence;
  std::string_view detail;  // if the cause has a subject
  std::string_view advice;
};

// In the order of CauseKind.
constexpr std::array<Wording, 15> wordings = {{
    {"start-up", "One-time start-up takes {time}, {share} of the trace.",
     "Of that, {part} is in {subject}.",
     "Warm up before you measure, or leave it out with --from or --within."},
    {"idle",
     "The GPU is idle for {time}, {share} of its time, while the host allocates or frees its "
     "memory.",
     "Of that, {part} is in {subject}.", "Allocate once, or from a pool."},
    {"idle", "The host stalls, and leaves the GPU idle for {time}, {share} of its time.",
     "Of that, {part} is in {subject}; the longest stall is at {at}.",
     "Make that faster, or do it ahead on another thread."},
    {"idle",
     "It is launch-bound: the GPU finishes work faster than the host sends it, and is idle for "
     "{time}, {share} of its time.",
     "", "Launch fewer and larger operations, or replay them as a graph."},
    {"idle",
     "The host waits for the GPU and only then prepares more work, which leaves the GPU idle for "
     "{time}, {share} of its time.",
     "Of that, {part} follows {subject}.", "Wait later, or less often."},
    {"idle",
     "Work that has been launched does not start for {time}, {share} of the GPU's time; the "
     "longest delay is at {at}.",
     "", "It may wait for another queue, device or process."},
    {"copies", "It is copy-bound: for {time}, {share} of its time, the GPU only copies.",
     "Of the copying, {part} is {subject}.",
     "Keep data on the device, or copy on another queue, from pinned memory."},
    {"gpu", "For {time}, {share} of its time, the GPU communicates and computes nothing.",
     "Of the communication, {part} is {subject}.", "Overlap it with compute, or send less."},
    {"families",
     "The GPU is busy with {count} unfused element-wise kernels for {time}, {share} of its time.",
     "The largest source is {subject}, with {part} of that.",
     "Fuse them, as a compiler such as torch.compile does."},
    {"critical-path",
     "The host works for {time}, {share} of the trace, before the GPU's first operation or after "
     "its last.",
     "Of that, {part} is in {subject}.", ""},
    {"ranks",
     "The straggler is {subject}: it was the last at {count} collectives, and kept each other rank "
     "waiting for {time}, {share} of the trace.",
     "It causes {part} of all waiting.", "See what it does with --rank."},
    {"locks", "Threads wait for locks for {share} of their time.",
     "Of that, {part} is for {subject}.", "Hold it for less time, or divide it."},
    {"steps",
     "Slow frames or steps, {count} in all, overrun the median by {share} of all steps' time; the "
     "worst is at {at}.",
     "Of that, {part} is in {subject}.", ""},
    {"idle",
     "The GPU is idle for {time}, {share} of its time, before work whose launch is not in the "
     "trace; the longest gap is at {at}.",
     "", "Look at what the host does then."},
    {"requests",
     "The slowest 1% of the requests to {model} take {time} longer than the median, which is "
     "{share} of their latency.",
     "Of that, {part} is in the phase {subject}.", "Explain one of the slowest with --request ID."},
}};

const Wording& wording_of(const Cause& cause) {
  return wordings.at(static_cast<size_t>(cause.kind));
}

// In "zone > operator > call", each part is shortened alone.
std::string brief(std::string_view name) {
  constexpr std::string_view separator = " > ";
  const size_t last = name.rfind(separator);
  if (last == std::string_view::npos) return shorten(printable(name), 70);
  const size_t first = name.find(separator);
  std::string text = shorten(printable(name.substr(0, first)), 40);
  if (first < last) text += shorten(printable(name.substr(first, last - first)), 40);
  return text + shorten(printable(name.substr(last)), 60);
}

std::string sentences_of(const Cause& cause, const Report& report) {
  const Wording& wording = wording_of(cause);
  constexpr std::string_view next = "Next is {second}, with {second_part}.";
  std::string pattern(wording.sentence);
  const std::string_view advice = cause.subject.name == analysis::no_zone
                                      ? "Add zones to the program, or record it with --sample."
                                      : wording.advice;
  for (const std::string_view more : {cause.subject.name.empty() ? "" : wording.detail,
                                      cause.second.name.empty() ? "" : next, advice}) {
    if (!more.empty()) pattern.append(" ").append(more);
  }
  const auto whole_percent = [](double share) { return fmt::format("{:.0f}%", 100 * share); };
  return fmt::format(fmt::runtime(pattern), fmt::arg("time", format_duration(cause.time)),
                     fmt::arg("share", whole_percent(cause.share)),
                     fmt::arg("count", format_count(cause.count)),
                     fmt::arg("at", format_duration(cause.at - report.info.start)),
                     fmt::arg("subject", brief(cause.subject.name)),
                     fmt::arg("model", cause.model.empty() ? "the server" : brief(cause.model)),
                     fmt::arg("part", whole_percent(cause.subject.share)),
                     fmt::arg("second", brief(cause.second.name)),
                     fmt::arg("second_part", whole_percent(cause.second.share)));
}

// Where the time goes, whether or not that is a fault.
std::string summary_of(const Report& report) {
  Nanos busy = 0;
  Nanos span = 0;
  for (const analysis::DeviceRow& row : report.devices) {
    add_to(busy, row.busy);
    add_to(span, row.busy + row.idle);
  }
  if (const auto& families = report.evidence.gpu.families; span > 0 && !families.empty()) {
    std::string text =
        "From its first operation to its last the GPU is busy for " + percent(busy, span);
    const Nanos all = sum_of(families).time;
    const bool has_kernels = std::ranges::count(report.gpu_ops, name_of(GpuOpKind::kernel),
                                                &analysis::TimeRow::kind) > 0;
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
    if (sum_of(report.evidence.gpu.idle, analysis::idle::start_up).time > span / 100)
      text += ". The causes leave start-up out of the GPU's time";
    return text + ".";
  }
  if (const auto& functions = report.samples.functions; !functions.empty()) {
    return fmt::format("The most CPU time, {}, is in {}.",
                       percent(functions[0].self.time, report.samples.all.time),
                       brief(functions[0].name));
  }
  if (report.busiest_zone.empty()) return "";
  return fmt::format("The most self time, {:.1f}% of that in all zones, is in {}.",
                     100 * report.busiest_share, brief(report.busiest_zone));
}

}  // namespace

void write_diagnosis(Page& page, const Report& report) {
  const std::string summary = summary_of(report);
  if (summary.empty() && report.causes.empty()) return;
  page.heading("Diagnosis");
  for (size_t i = 0; i < report.causes.size(); ++i) {
    const Cause& cause = report.causes[i];
    const Lead lead = cause.kind == analysis::CauseKind::lock
                          ? lead_to(std::string(lock_wait_prefix) + cause.subject.name)
                          : lead_to(cause.at, cause.length);
    page.item(i + 1, sentences_of(cause, report), wording_of(cause).section, lead);
  }
  page.note((report.causes.empty() ? "No cause of lost time stands out. " : "") + summary);
}

void write_diagnosis(Json& json, const Report& report) {
  json.field("summary", summary_of(report));
  json.rows("diagnosis", report.causes, [&](const Cause& cause) {
    json.field("cause", name_of(cause.kind))
        .field("time_ns", cause.time)
        .field("share", cause.share)
        .field("count", cause.count)
        .field("at_ns", cause.at - report.info.start)
        .field("subject", cause.subject.name)
        .field("subject_share", cause.subject.share)
        .field("section", wording_of(cause).section)
        .field("text", sentences_of(cause, report));
  });
}

}  // namespace skein::render
