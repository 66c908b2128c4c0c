#include "cli/grammar/manual.hpp"

#include <sstream>

namespace skein::cli {
namespace {

constexpr std::string_view opening = R"(.SH NAME
skein \- a tracing profiler for programs that use CPUs and GPUs
.SH SYNOPSIS
.B skein
.I COMMAND
.RI [ OPTION ]...
.SH DESCRIPTION
Skein records a program's zones, allocations, CPU samples, inference requests and GPU work on one
timeline, and tells where time and memory went.
.PP
A
.I TRACE
is a recording, or a file of PyTorch, rocprof, Chrome, Perfetto, LTTng, Triton or OpenTelemetry.
Its format is told by its content.
A
.I TIME
is written like 250ms or 1.5s, and a
.I SIZE
like 64M.
.SH COMMANDS
Each takes
.BR \-h " or " \-\-help .
)";

constexpr std::string_view closing = R"(.SH EXIT STATUS
.B record
ends as its program did.
It exits with 125 for a failure of its own, and with 126 or 127 if the program cannot be run.
Other commands exit with 0, with 1 for a failed gate, and with 2 for bad usage or input.
.SH ENVIRONMENT
.TP
.B SKEIN_OUTPUT
A program that is linked with libskein records itself into this file.
.TP
.B SKEIN_OPTIONS
Options of
.B record
for such a recording.
.TP
.B SKEIN_CUPTI
The CUPTI library to use.
.TP
.BR SKEIN_CACHE_HOME ", " XDG_CACHE_HOME
The indexes of traces are kept in skein/index below the first of these that is set, or else below ~/.cache.
.TP
.B TMPDIR
Where large sorts spill; by default /var/tmp.
.TP
.B XDG_CACHE_HOME
Where
.B view
keeps its indexes; by default ~/.cache.
.SH SEE ALSO
The whole manual is in share/doc/skein, beside the bin folder that holds this program.
)";

std::string as_roff(std::string_view text) {
  std::string line = "\\&";
  for (const char c : text) {
    const size_t special = std::string_view("\\-'`").find(c);
    constexpr std::array escapes = {"\\e", "\\-", "\\(aq", "\\(ga"};
    line += special < escapes.size() ? escapes.at(special) : std::string(1, c);
  }
  return line + "\n";
}

std::string options_of(const CLI::App& app) {
  std::string text;
  for (const std::string& group : app.get_groups()) {
    if (group != "Options") text += ".PP\n.I\n" + as_roff(group);
    for (const CLI::Option* option : app.get_options()) {
      if (option->get_group() != group || option == app.get_help_ptr()) continue;
      const std::string value = option->get_expected_min() > 0 ? " " + option->get_type_name() : "";
      text += ".TP\n.B\n" + as_roff(option->get_name(false, option->nonpositional()) + value) +
              as_roff(option->get_description());
    }
  }
  return text;
}

std::string footer_of(const CLI::App& app) {
  std::string text;
  std::istringstream lines(app.get_footer());
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty())
      text += line.starts_with(' ') ? ".br\n" + as_roff(line) : ".PP\n" + as_roff(line);
  }
  return text;
}

}  // namespace

std::string manual_page(const CLI::App& root) {
  std::string page = R"(.TH SKEIN 1 "" ")" + root.version() + "\" \"User Commands\"\n.ad l\n";
  page += opening;
  for (const CLI::App* app : root.get_subcommands({})) {
    page += ".SS skein " + app->get_name() + "\n" + as_roff(app->get_description() + ".") +
            options_of(*app) + footer_of(*app);
  }
  return page.append(closing);
}

}  // namespace skein::cli
