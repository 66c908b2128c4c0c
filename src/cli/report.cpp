#include <unistd.h>

#include "analysis/report.hpp"
#include "cli/reading.hpp"
#include "cli/terminal.hpp"
#include "render/report_json.hpp"
#include "render/report_text.hpp"

namespace skein::cli {

int run(const ReportCommand& command) {
  analysis::ReportBuilder builder;
  const Findings findings =
      replay(open_all(command.reading, /*wants_args=*/false), command.reading, builder, "Reading");
  const render::TextStyle style = {width_of(STDOUT_FILENO), command.rows,
                                   takes_style(STDOUT_FILENO)};
  print_result(command.json ? render::report_json(builder.report())
                            : render::report_text(builder.report(), style));
  return exit_status_for(command.reading, findings);
}

}  // namespace skein::cli
