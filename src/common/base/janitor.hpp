// Removes a file or folder when it is no longer needed, however this process ends.
#pragma once

#include <sys/types.h>

#include <string>

#include "base/file.hpp"

namespace skein {

class Janitor {
 public:
  // From here on each janitor has a child process, which outlives even SIGKILL. Without this call
  // only the destructor cleans up, as suits a library: its host would not expect children.
  static void use_processes();

  explicit Janitor(std::string path);
  Janitor(const Janitor&) = delete;
  Janitor& operator=(const Janitor&) = delete;
  ~Janitor();

 private:
  static void end_by_signal(int number);
  void dismiss_child() const;

  std::string path_;
  pid_t child_ = -1;
  File line_;  // a socket, whose end tells the child to begin
};

}  // namespace skein
