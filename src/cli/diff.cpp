#include <fmt/core.h>
#include <unistd.h>

#include "base/error.hpp"
#include "cli/reading.hpp"
#include "cli/terminal.hpp"
#include "formats/flame/difference.hpp"
#include "questions/comparison/text.hpp"

namespace skein::cli {
namespace {

void add_with_path(std::span<const Finding> of_run, const std::string& path, Findings& all) {
  for (const Finding& finding : of_run) {
    if (is_benign(finding.kind)) continue;
    all.add(finding.kind, finding.count, fmt::format("In {}: {}", in_quotes(path), finding.detail));
  }
}

std::string rendered(const DiffCommand& command, const questions::Comparison& comparison,
                     const Findings& findings) {
  if (command.json) return questions::comparison_json(comparison, findings.all());
  if (command.markdown)
    return questions::comparison_markdown(comparison, findings.all(), {command.rows});
  return questions::comparison_text(
      comparison, findings.all(),
      {width_of(STDOUT_FILENO), {command.rows}, takes_style(STDOUT_FILENO)});
}

}  // namespace

int run(const DiffCommand& command) {
  std::unique_ptr<Output> picture;
  if (!command.flame.empty()) {
    for (const auto* paths : {&command.base, &command.now})
      guard_output(*paths, command.flame, command.force);
    picture = open_output(command.flame);
  }
  questions::Comparer comparer(command.options);
  flame::Difference difference(command.weight, command.base.size(), command.now.size());
  Findings findings;
  for (const bool is_new : {false, true}) {
    for (const std::string& path : is_new ? command.now : command.base) {
      Reading reading = command.reading;
      reading.paths = {path};
      index::Index index(subject_of(reading, /*wants_args=*/false), progress_bars());
      const questions::Report report = questions::report_on(index, {.folds_serials = true});
      add_with_path(report.findings, path, findings);
      comparer.add(report, is_new);
      if (picture) index.replay(*difference.sink_for(is_new), "Drawing");
    }
  }

  const questions::Comparison comparison = comparer.finish();
  if (command.options.fail_over && comparison.gated == 0) {
    throw Error(
        "--fail-over has nothing to judge",
        questions::Change{command.options.figure}.is_of_threads()
            ? "every run needs samples, and some row must have the --figure and match --name"
            : "both sides need a name that has the --figure and matches --name");
  }
  const auto has_figure = [&](const auto& change) {
    return change.figure == command.options.figure;
  };
  if (!comparison.changes.empty() && std::ranges::none_of(comparison.changes, has_figure))
    print_note(fmt::format("skein: no row has the figure {}\n", command.options.figure));
  if (picture) difference.draw(*picture);
  print_result(rendered(command, comparison, findings));
  return std::max(comparison.fails() ? exit_gate_failed : 0,
                  exit_status_for(command.reading, findings.all()));
}

}  // namespace skein::cli
