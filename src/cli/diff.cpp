#include <fmt/core.h>
#include <unistd.h>

#include "base/error.hpp"
#include "cli/reading.hpp"
#include "cli/terminal.hpp"
#include "formats/flame/difference.hpp"
#include "render/comparison.hpp"

namespace skein::cli {
namespace {

void add_with_path(const Findings& of_run, const std::string& path, Findings& all) {
  for (const Finding& finding : of_run.all()) {
    if (is_benign(finding.kind)) continue;
    all.add(finding.kind, finding.count, fmt::format("In {}: {}", in_quotes(path), finding.detail));
  }
}

std::string rendered(const DiffCommand& command, const analysis::Comparison& comparison,
                     const Findings& findings) {
  if (command.json) return render::comparison_json(comparison, findings.all());
  if (command.markdown)
    return render::comparison_markdown(comparison, findings.all(), {command.rows});
  return render::comparison_text(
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
  analysis::Comparer comparer(command.options);
  flame::Difference difference(command.weight, command.base.size(), command.now.size());
  Findings findings;
  for (const bool is_new : {false, true}) {
    for (const std::string& path : is_new ? command.now : command.base) {
      Reading reading = command.reading;
      reading.paths = {path};
      const Sources sources = open_all(reading, /*wants_args=*/false);
      analysis::ReportBuilder builder({.investigates = false, .folds_serials = true});
      const Findings own = replay(sources, reading, builder, "Reading");
      add_with_path(own, path, findings);
      comparer.add(builder.report(), is_new);
      if (picture) replay(sources, reading, *difference.sink_for(is_new), "Drawing");
    }
  }

  const analysis::Comparison comparison = comparer.finish();
  if (command.options.fail_over && comparison.gated == 0) {
    throw Error("--fail-over has nothing to judge",
                "both sides need a name that has the --figure and matches --name");
  }
  const auto has_figure = [&](const auto& change) {
    return change.figure == command.options.figure;
  };
  if (!comparison.changes.empty() && std::ranges::none_of(comparison.changes, has_figure))
    print_note(fmt::format("skein: no row has the figure {}\n", command.options.figure));
  if (picture) difference.draw(*picture);
  print_result(rendered(command, comparison, findings));
  return std::max(comparison.fails() ? exit_gate_failed : 0,
                  exit_status_for(command.reading, findings));
}

}  // namespace skein::cli
