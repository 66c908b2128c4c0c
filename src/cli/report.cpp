#include <unistd.h>

#include "analysis/report.hpp"
#include "base/error.hpp"
#include "cli/reading.hpp"
#include "cli/terminal.hpp"
#include "render/explanation_text.hpp"
#include "render/report_json.hpp"
#include "render/report_text.hpp"
#include "render/requests_json.hpp"

namespace skein::cli {

int run(const ReportCommand& command) {
  const Reading& reading = command.reading;
  const render::TextStyle style = {
      width_of(STDOUT_FILENO), {command.rows}, takes_style(STDOUT_FILENO), command.sections};
  if (command.request) {
    analysis::Explainer explainer(*command.request);
    const Findings findings = replay(open_all(reading), reading, explainer, "Reading");
    print_result(command.json ? render::explanation_json(explainer.explanation())
                              : render::explanation_text(explainer.explanation(), style));
    return exit_status_for(reading, findings);
  }
  analysis::ReportOptions options = command.options;
  options.selection = reading.selection;
  // Arguments double the time that an import takes.
  options.keeps_shapes = command.sections.contains("by-shape");
  analysis::ReportBuilder builder(options);
  const Findings findings =
      replay(open_all(reading, options.keeps_shapes), reading, builder, "Reading");
  analysis::Report report = builder.report();
  const auto is_chosen = [&](const analysis::StepRow& row) {
    return row.name == with_numbers_folded(options.step_zone.value_or(""));
  };
  if (options.step_zone && std::ranges::none_of(report.evidence.steps, is_chosen))
    throw Error("no finished zone is called " + in_quotes(*options.step_zone),
                "give --step a name from the section zones");
  if (command.name) analysis::keep_names(report, *command.name);
  if (command.order) analysis::sort_by(report, *command.order);
  print_result(command.json ? render::report_json(report) : render::report_text(report, style));
  return exit_status_for(reading, findings);
}

}  // namespace skein::cli
