#include <unistd.h>

#include "analysis/report.hpp"
#include "cli/reading.hpp"
#include "cli/terminal.hpp"
#include "render/explanation_text.hpp"
#include "render/report_json.hpp"
#include "render/report_text.hpp"
#include "render/requests_json.hpp"

namespace skein::cli {

int run(const ReportCommand& command) {
  const Reading& reading = command.reading;
  const render::TextStyle style = {width_of(STDOUT_FILENO), command.rows,
                                   takes_style(STDOUT_FILENO)};
  if (command.request) {
    analysis::Explainer explainer(*command.request);
    const Findings findings = replay(open_all(reading), reading, explainer, "Reading");
    print_result(command.json ? render::explanation_json(explainer.explanation())
                              : render::explanation_text(explainer.explanation(), style));
    return exit_status_for(reading, findings);
  }
  analysis::ReportBuilder builder;
  const Findings findings =
      replay(open_all(reading, /*wants_args=*/false), reading, builder, "Reading");
  print_result(command.json ? render::report_json(builder.report())
                            : render::report_text(builder.report(), style));
  return exit_status_for(reading, findings);
}

}  // namespace skein::cli
