// A changed copy of the process's environment.
#pragma once

#include <cstddef>

namespace skein::recorder {

class EnvironmentCopy {
 public:
  // `changes` is "NAME=value" and a NUL for each, then a further NUL. It must outlive the copy.
  explicit EnvironmentCopy(const char* changes);
  EnvironmentCopy(const EnvironmentCopy&) = delete;
  EnvironmentCopy& operator=(const EnvironmentCopy&) = delete;
  ~EnvironmentCopy();

  // Null if memory ran out.
  [[nodiscard]] char** entries() const { return entries_; }

  // Makes it the process's own. Unlike setenv(), this is safe while other threads call getenv().
  void install();

 private:
  char** entries_ = nullptr;
  size_t bytes_ = 0;
};

}  // namespace skein::recorder
