#include "collector/record.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "capture/table/sources.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "collector/attach.hpp"
#include "collector/program.hpp"
#include "io/formats.hpp"
#include "render/text_page.hpp"

namespace skein::cli {
namespace {

// "A, B and C", with `last` before the last.
std::string listed(const std::vector<std::string>& parts, std::string_view last) {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) text += i + 1 == parts.size() ? last : ", ";
    text += parts[i];
  }
  return text;
}

std::string gpu_apis() {
  std::vector<std::string> titles;
  for (const sources::SourceInfo& source : sources::all_sources()) {
    if (source.is_gpu) titles.emplace_back(source.title);
  }
  return listed(titles, " or ");
}

// Such as "3 zones, 1 GPU operation and 1 other event"; empty if there is nothing.
std::string counts_text(const collector::Summary& summary) {
  std::vector<std::string> parts;
  for (const auto& [count, noun] : {std::pair(summary.requests, "finished request"),
                                    {summary.spans, "OpenTelemetry span"},
                                    {summary.allocator_calls, "allocator call"},
                                    {summary.zones, "zone"},
                                    {summary.gpu_ops, "GPU operation"},
                                    {summary.other_events, "other event"}}) {
    if (count > 0) parts.push_back(format_count(count, noun));
  }
  return listed(parts, " and ");
}

std::string_view why_empty(const collector::Options& options) {
  if (options.start_paused || options.delay != 0 || options.duration != 0)
    return "none came while recording was on; see --paused, --delay and --duration.";
  if (!options.categories.empty()) return "none was in the --categories that were to be kept.";
  return "the program has no Skein zones or markers, or none reached the trace.";
}

std::string summary_text(const collector::Summary& summary, const RecordCommand& command) {
  const collector::Options& options = command.options;
  const bool is_attached = command.pid != 0;
  const std::string findings =
      render::findings_text(summary.findings.all(), width_of(STDERR_FILENO));
  std::string text;
  if (summary.was_displaced) {
    text =
        fmt::format("skein: {} was moved, removed or overwritten while it was being recorded{}\n",
                    printable(shell_word(options.output)),
                    summary.path.empty() ? ", and the trace is lost" : "; what was left is saved");
  }
  if (summary.path.empty()) return text + findings;
  const std::string path =
      printable(shell_word(summary.was_displaced ? summary.path : options.output));
  text += fmt::format("skein: wrote {} ({}), {} of recording\n", path, format_bytes(summary.bytes),
                      format_duration(summary.duration));
  const bool is_about_cpu = options.heap || options.samples.is_dense || is_attached;
  const std::string scope = options.last == 0 ? "" : " in the whole run";
  if (const std::string counts = counts_text(summary); !counts.empty()) {
    text += "  " + counts;
    if (summary.zones > 0) text += " on " + format_count(summary.threads, "thread");
    text += scope + "\n";
  } else if (!is_about_cpu && summary.dropped == 0 && summary.samples + summary.waits == 0) {
    text += fmt::format("  No events: {}\n", why_empty(options));
  } else if (!options.categories.empty()) {
    text += "  No zones: none was in the --categories that were to be kept.\n";
  }
  if (summary.samples + summary.waits > 0) {
    text += fmt::format("  {} and {}{}\n", format_count(summary.samples, "CPU sample"),
                        format_count(summary.waits, "wait"), scope);
  }
  const bool is_explained = std::ranges::any_of(summary.findings.all(), [](const Finding& finding) {
    return finding.kind == "no_gpu_work" || finding.kind == "required_source";
  });
  if (!summary.has_gpu_work() && summary.dropped == 0 && !is_explained && !is_about_cpu) {
    text += fmt::format("  No GPU work: no use of {} was seen; try `skein doctor`.\n", gpu_apis());
  }
  if (summary.dropped > 0)
    text += fmt::format("  {} dropped\n", format_count(summary.dropped, "event"));
  for (const std::string& snapshot : summary.snapshots) {
    text += fmt::format("  Snapshot: {}\n", printable(shell_word(snapshot)));
  }
  return text + findings + fmt::format("  Next: skein report {}\n", path);
}

}  // namespace

int run(const RecordCommand& command) {
  if (const std::string_view format = io::format_by_ending(command.options.output);
      !format.empty() && format != "skein") {
    throw Error(fmt::format("record writes .skein files, and {} is named like the {} format",
                            in_quotes(command.options.output), format),
                "record first, and convert with `skein export`");
  }
  bool has_required_sources = true;
  const collector::RecordHooks hooks = {
      [&](const std::string& notice) {
        print_note(notice);
        if (command.pid != 0 && command.options.duration == 0)
          print_note(
              fmt::format("skein: recording process {}; Ctrl-C ends the recording\n", command.pid));
      },
      [] {
        print_note(
            "skein: the program has ended; waiting for the processes that it left running (Ctrl-C "
            "ends the recording)\n");
      },
      [&](const collector::Summary& summary) {
        print_note(summary_text(summary, command));
        has_required_sources = summary.has_required_sources;
      }};
  if (command.pid != 0) {
    collector::attach(command.options, command.pid, hooks);
    return 0;
  }
  const int wait_status =
      collector::record(command.options, command.program, command.await_descendants, hooks);
  // The program's own failure says more.
  if (wait_status == 0 && !has_required_sources) {
    throw Error("a source that --require names gave nothing", "see required_source above");
  }
  collector::end_likewise(wait_status);
}

}  // namespace skein::cli
