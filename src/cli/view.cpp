#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <thread>

#include "cli/reading.hpp"
#include "cli/terminal.hpp"
#include "view/server.hpp"

namespace skein::cli {
namespace {

bool has_desktop() {
  return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"},
                             [](const char* name) {
                               const char* value = std::getenv(name);
                               return value != nullptr && *value != '\0';
                             });
}

// In a session of its own, so that Ctrl-C does not reach a browser that it starts.
void open_in_browser(std::string address) {
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  std::string program = "xdg-open";
  const std::array<char*, 3> words = {program.data(), address.data(), nullptr};
  pid_t child = 0;
  if (posix_spawnp(&child, words[0], &streams, &attributes, words.data(), environ) == 0)
    std::thread([child] { waitpid(child, nullptr, 0); }).detach();
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&streams);
}

}  // namespace

int run(const ViewCommand& command) {
  view::Session::Options options = {.progress = progress_bars()};
  if (!command.base.empty()) {
    options.base = subject_of(command.reading);
    options.base->paths = {command.base};
  }
  view::Session session(subject_of(command.reading), options);
  const int status = exit_status_for(command.reading, session.snapshot()->file.findings().all());
  if (status != 0) return status;

  // Most questions but those for pictures need the chapters. A failure is told to the one who asks.
  [[maybe_unused]] const auto chapters =
      std::async(std::launch::async, [&] { session.snapshot()->chapters(); });
  view::Gate gate({session, command.sql_time});
  view::serve(gate, command.port, [&](int port) {
    // It has nothing to save, and its temporary files have no names.
    for (const int number : {SIGINT, SIGTERM})
      std::signal(number, [](int /*number*/) { _exit(0); });
    const std::string origin = "http://127.0.0.1:" + std::to_string(port);
    print_note("skein: the viewer runs at this address until you press Ctrl-C\n");
    print_result(origin + gate.path() + "\n");
    if (std::getenv("SSH_CONNECTION") != nullptr) {
      const std::string number = std::to_string(port);
      print_note("skein: to reach it from your own machine, run ssh -N -L " + number +
                 ":127.0.0.1:" + number + " HOST\n");
    }
    if (command.opens_browser && has_desktop()) open_in_browser(origin + gate.invitation());
  });
  return 0;
}

}  // namespace skein::cli
