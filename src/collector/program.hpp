// The program that `skein record` runs, and all its descendants.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "live/bell.hpp"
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

// There is one at most, since it takes over this process's signals.
class Program {
 public:
  // From here on signals are passed to the program, and each rings the bell. Throws CannotRun.
  Program(const std::string& path, const std::vector<std::string>& arguments,
          const std::vector<std::string>& environment, live::Bell& bell);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  [[nodiscard]] pid_t pid() const { return pid_; }

  [[nodiscard]] bool is_zombie() const;
  // Collects those that have ended, orphans included. False once no descendant is left.
  bool reap(store::ProcessTable& processes);
  // As waitpid() gave it.
  [[nodiscard]] std::optional<int> wait_status() const { return wait_status_; }
  // Whether a signal has asked this process to end.
  [[nodiscard]] static bool was_interrupted();

 private:
  pid_t pid_ = 0;
  std::optional<int> wait_status_;
};

// Ends this process in the way that `wait_status` describes.
[[noreturn]] void end_likewise(int wait_status);

}  // namespace skein::collector
