// Steps that start threads and processes, and end them.
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "programs/scripted/script.hpp"

namespace scripted {
namespace {

void await(pid_t child) {
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

pid_t run_in_child(pid_t child, Step& step) {
  if (child != 0) return child;
  run_steps(step.rest());
  _exit(0);
}

// This program again, to run the steps once.
class Again {
 public:
  explicit Again(Step& step) : steps_("repeat 1 " + step.rest()) {}

  void exec() {
    execv(path_.c_str(), arguments_.data());
    _exit(127);
  }

  pid_t spawn() {
    pid_t child = 0;
    posix_spawn(&child, path_.c_str(), nullptr, nullptr, arguments_.data(), environ);
    return child;
  }

  pid_t vfork_and_exec() {
    // NOLINTBEGIN(clang-analyzer-*,bugprone-unsafe-functions): vfork is what is tested
    const pid_t child = vfork();
    if (child == 0) exec();
    // NOLINTEND(clang-analyzer-*,bugprone-unsafe-functions)
    return child;
  }

 private:
  std::string path_ = std::filesystem::read_symlink("/proc/self/exe");
  std::string steps_;
  std::array<char*, 3> arguments_ = {path_.data(), steps_.data(), nullptr};
};

void die_of(int signal) {
  const rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  // Past any handler of a sanitizer.
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

std::atomic<int> signals_caught;

}  // namespace

Verbs process_verbs() {
  return {
      {"thread", [](Step& step) { std::thread(run_steps, step.rest()).join(); }},
      {"background", [](Step& step) { std::thread(run_steps, step.rest()).detach(); }},
      {"fork", [](Step& step) { await(run_in_child(fork(), step)); }},
      // These two run no pthread_atfork handler.
      {"_Fork", [](Step& step) { await(run_in_child(_Fork(), step)); }},
      {"clone",
       [](Step& step) {
         await(run_in_child(static_cast<pid_t>(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)), step));
       }},
      {"orphan", [](Step& step) { run_in_child(fork(), step); }},
      {"vfork", [](Step& step) { await(Again(step).vfork_and_exec()); }},
      {"spawn", [](Step& step) { await(Again(step).spawn()); }},
      {"spawn-orphan", [](Step& step) { Again(step).spawn(); }},
      {"exec", [](Step& step) { Again(step).exec(); }},
      // NOLINTNEXTLINE(bugprone-command-processor): system() is what is tested
      {"system", [](Step& step) { say(std::to_string(std::system(step.rest().c_str()))); }},
      {"become", [](Step& step) { execl("/bin/sh", "sh", "-c", step.rest().c_str(), nullptr); }},
      // glibc refuses to touch these two, and its posix_spawn leaves them ignored.
      {"default-32-and-33",
       [](Step& /*step*/) {
         const std::array<uint64_t, 4> default_action{};
         for (const int signal : {32, 33})
           syscall(SYS_rt_sigaction, signal, default_action.data(), nullptr, sizeof(uint64_t));
       }},
      {"own-group", [](Step& /*step*/) { setpgid(0, 0); }},
      {"subreaper", [](Step& /*step*/) { prctl(PR_SET_CHILD_SUBREAPER, 1); }},
      {"close-all", [](Step& /*step*/) { closefrom(0); }},
      {"chdir", [](Step& step) { std::filesystem::current_path(step.word()); }},
      {"exit", [](Step& step) { std::exit(static_cast<int>(step.number())); }},
      {"_exit", [](Step& step) { _exit(static_cast<int>(step.number())); }},
      {"die", [](Step& step) { die_of(static_cast<int>(step.number())); }},
      {"pid", [](Step& /*step*/) { say("pid " + std::to_string(getpid())); }},
      {"catch",
       [](Step& step) {
         std::signal(static_cast<int>(step.number()), [](int /*signal*/) { ++signals_caught; });
       }},
      {"await-signal",
       [](Step& /*step*/) {
         while (signals_caught == 0) sleep_ms(1);
       }},
      {"family",
       [](Step& /*step*/) {
         const bool has_children = waitpid(-1, nullptr, WNOHANG | __WALL) >= 0;
         say(std::to_string(signals_caught) + " signals, " +
             (has_children ? "children" : "no children"));
       }},
  };
}

}  // namespace scripted
