#include <unistd.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/units.hpp"
#include "cli/reading.hpp"
#include "cli/terminal.hpp"
#include "io/formats.hpp"
#include "render/report_text.hpp"

namespace skein::cli {

int run(const ExportCommand& command) {
  std::error_code unused;
  for (const std::string& input : command.reading.paths) {
    if (!std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, command.output, unused))
      continue;
    throw Error("the output " + in_quotes(command.output) + " is also an input",
                "give -o another name");
  }

  const Sources sources = open_all(command.reading);
  const std::unique_ptr<Sink> sink =
      io::create_trace(command.output, command.format, command.options);
  const Findings findings = replay(sources, command.reading, *sink, "Exporting");

  if (command.output != "-" && std::filesystem::is_regular_file(command.output, unused)) {
    print_note("skein: wrote " + in_quotes(command.output) + " (" +
               format_bytes(std::filesystem::file_size(command.output, unused)) + ")\n");
  } else if (std::filesystem::is_directory(command.output, unused)) {
    print_note("skein: wrote the folder " + in_quotes(command.output) + "\n");
  }
  print_note(render::findings_text(findings.all(), width_of(STDERR_FILENO)));
  return exit_status_for(command.reading, findings);
}

}  // namespace skein::cli
