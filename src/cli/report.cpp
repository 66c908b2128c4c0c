#include <unistd.h>

#include "base/error.hpp"
#include "cli/reading.hpp"
#include "cli/terminal.hpp"
#include "questions/report.hpp"
#include "questions/requests/explanation_text.hpp"
#include "questions/sections.hpp"

namespace skein::cli {

int run(const ReportCommand& command) {
  const Reading& reading = command.reading;
  const render::TextStyle style = {
      width_of(STDOUT_FILENO), {command.rows}, takes_style(STDOUT_FILENO)};
  questions::ReportOptions options = command.options;
  options.keeps_shapes = command.sections.contains("by-shape");
  // Arguments double the time that an import takes.
  index::Index index(subject_of(reading, options.keeps_shapes || command.request), progress_bars());
  if (command.request) {
    questions::Explainer explainer(*command.request);
    const Findings findings = index.replay(explainer, "Reading");
    print_result(command.json ? questions::explanation_json(explainer.explanation())
                              : questions::explanation_text(explainer.explanation(), style));
    return exit_status_for(reading, findings.all());
  }
  questions::Report report = questions::report_on(index, options);
  const auto is_chosen = [&](const questions::StepRow& row) {
    return row.name == with_numbers_folded(options.step_zone.value_or(""));
  };
  if (options.step_zone && std::ranges::none_of(report.evidence.steps, is_chosen))
    throw Error("no finished zone is called " + in_quotes(*options.step_zone),
                "give --step a name from the section zones");
  if (command.name) questions::keep_names(report, *command.name);
  if (command.order) questions::sort_by(report, *command.order);
  // Whoever shapes the tables wants to see them.
  auto sections = command.sections;
  if (sections.empty() && (command.name || command.order || command.rows))
    sections.emplace(questions::all_sections);
  print_result(command.json ? questions::report_json(report)
                            : questions::report_text(report, style, sections));
  return exit_status_for(reading, report.findings);
}

}  // namespace skein::cli
