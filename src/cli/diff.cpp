#include <fmt/core.h>
#include <unistd.h>

#include "base/error.hpp"
#include "cli/reading.hpp"
#include "cli/terminal.hpp"
#include "formats/flame/difference.hpp"
#include "render/comparison.hpp"

namespace skein::cli {

int run(const DiffCommand& command) {
  std::unique_ptr<Output> picture;
  if (!command.flame.empty()) {
    for (const auto* paths : {&command.base, &command.now})
      refuse_to_overwrite(*paths, command.flame);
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
      for (const Finding& finding : own.all()) {
        if (!is_benign(finding.kind))
          findings.add(finding.kind, finding.count,
                       fmt::format("In {}: {}", in_quotes(path), finding.detail));
      }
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
  if (command.json) {
    print_result(render::comparison_json(comparison, findings.all()));
  } else if (command.markdown) {
    print_result(render::comparison_markdown(comparison, findings.all(), command.rows));
  } else {
    print_result(render::comparison_text(
        comparison, findings.all(),
        {width_of(STDOUT_FILENO), command.rows, takes_style(STDOUT_FILENO)}));
  }
  return std::max(comparison.fails() ? exit_gate_failed : 0,
                  exit_status_for(command.reading, findings));
}

}  // namespace skein::cli
