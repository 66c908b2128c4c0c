#include "collector/record.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "collector/program.hpp"
#include "io/formats.hpp"
#include "render/report_text.hpp"

namespace skein::cli {
namespace {

std::string summary_text(const collector::Summary& summary, const collector::Options& options) {
  const std::string path = printable(shell_word(options.output));
  std::string text = fmt::format("skein: wrote {} ({}), {} of recording\n", path,
                                 format_bytes(summary.bytes), format_duration(summary.duration));
  if (summary.zones + summary.gpu_ops + summary.other_events + summary.dropped == 0) {
    text +=
        "  No events: only Skein zones and Vulkan calls are recorded, and none reached the "
        "trace.\n";
  } else {
    text += fmt::format("  {}, {} and {} on {}{}\n", format_count(summary.zones, "zone"),
                        format_count(summary.gpu_ops, "GPU operation"),
                        format_count(summary.other_events, "other event"),
                        format_count(summary.threads, "thread"),
                        options.last == 0 ? "" : " in the whole run");
  }
  if (summary.dropped > 0)
    text += fmt::format("  {} dropped\n", format_count(summary.dropped, "event"));
  for (const std::string& snapshot : summary.snapshots) {
    text += fmt::format("  Snapshot: {}\n", printable(shell_word(snapshot)));
  }
  text += render::findings_text(summary.findings.all(), width_of(STDERR_FILENO));
  return text + fmt::format("  Next: skein report {}\n", path);
}

}  // namespace

int run(const RecordCommand& command) {
  if (const std::string_view format = io::format_by_ending(command.options.output);
      !format.empty() && format != "skein") {
    throw Error(fmt::format("record writes .skein files, and {} is named like the {} format",
                            in_quotes(command.options.output), format),
                "record first, and convert with `skein export`");
  }
  const collector::RecordHooks hooks = {
      [] {
        print_note(
            "skein: the program has ended; waiting for the processes that it left running (Ctrl-C "
            "ends the recording)\n");
      },
      [&](const collector::Summary& summary) {
        print_note(summary_text(summary, command.options));
      }};
  collector::end_likewise(
      collector::record(command.options, command.program, command.await_descendants, hooks));
}

}  // namespace skein::cli
