#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <exception>
#include <string>
#include <vector>

#include "base/janitor.hpp"
#include "cli/grammar/arguments.hpp"
#include "cli/terminal.hpp"
#include "collector/program.hpp"

namespace skein::cli {

int run(const PrintCommand& command) {
  print_result(command.text);
  return 0;
}

namespace {

int fail(const std::exception& error, int status) {
  print_note(std::string("skein: ") + error.what() + "\n");
  return status;
}

// Otherwise a trace could be opened as standard error, and have messages written into it. These
// close on exec, so a recorded program finds its streams as they were.
void plug_closed_streams() {
  while (true) {
    const int descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (descriptor > STDERR_FILENO) close(descriptor);
    if (descriptor > STDERR_FILENO || descriptor < 0) return;
  }
}

// Past `ulimit -f` a write is to fail, not to kill. Unlike SIG_IGN, a handler is not inherited.
void survive_file_size_limit() {
  if (std::signal(SIGXFSZ, [](int /*number*/) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
}

int run_words(const std::vector<std::string>& words) {
  plug_closed_streams();
  survive_file_size_limit();
  try {
    const Command chosen = parse_arguments(words);
    // A collector takes each of its children for a part of the recorded program.
    if (!std::holds_alternative<RecordCommand>(chosen) &&
        !std::holds_alternative<CollectCommand>(chosen))
      Janitor::use_processes();
    return std::visit([](const auto& command) { return run(command); }, chosen);
  } catch (const collector::CannotRun& error) {
    return fail(error, error.exit_status());
  } catch (const std::exception& error) {
    // Any lower status could be the recorded program's.
    return fail(error,
                !words.empty() && words[0] == "record" ? exit_record_failed : exit_bad_input);
  }
}

}  // namespace
}  // namespace skein::cli

int main(int argc, char** argv) {
  return skein::cli::run_words({argv + std::min(argc, 1), argv + argc});
}
