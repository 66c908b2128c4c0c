// The program that `skein record` runs, and all its descendants.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "collector/signals/relay.hpp"
#include "store/live/process_table.hpp"

namespace skein::collector {

class CannotRun : public Error {
 public:
  CannotRun(const std::string& program, int error_number);

  // As a shell has it: 127 if the program is missing, and otherwise 126.
  [[nodiscard]] int exit_status() const { return exit_status_; }

 private:
  int exit_status_;
};

// The file that a shell would run. Throws CannotRun.
std::string find_program(const std::string& name);

class Program {
 public:
  // Starts the program, and the relay with that bell. Throws CannotRun.
  Program(const std::string& path, const std::vector<std::string>& arguments,
          const std::vector<std::string>& environment, SignalRelay& relay, live::Bell& bell);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  [[nodiscard]] pid_t pid() const { return pid_; }

  [[nodiscard]] bool is_zombie() const;
  // Collects those that have ended, orphans included. False once no descendant is left.
  bool reap(store::ProcessTable& processes);
  // As waitpid() gave it.
  [[nodiscard]] std::optional<int> wait_status() const { return wait_status_; }

 private:
  SignalRelay& relay_;
  pid_t pid_ = 0;
  std::optional<int> wait_status_;
};

// Ends this process in the way that `wait_status` describes.
[[noreturn]] void end_likewise(int wait_status);

}  // namespace skein::collector
