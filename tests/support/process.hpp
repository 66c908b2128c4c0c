// Runs real processes.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/file.hpp"

namespace skein::test {

using Words = std::vector<std::string>;

struct Outcome {
  int status = -1;  // the exit status, or -1 if a signal ended the process
  int signal = 0;
  std::string out;
  std::string err;
};

// A child in a process group of its own, which is killed with this object. To set variables or the
// working folder, start the command with `env`.
class Child {
 public:
  explicit Child(const Words& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  [[nodiscard]] pid_t pid() const { return pid_; }

  // Blocks until the standard output holds `text`. Throws after a minute.
  void await_output(std::string_view text) const;
  [[nodiscard]] std::string output() const { return out_.read_at(0, out_.size()); }
  [[nodiscard]] std::string errors() const { return err_.read_at(0, err_.size()); }
  // Writes to the child's standard input, which wait() closes.
  void send(std::string_view text) const { in_.write(text); }
  Outcome wait();

 private:
  File in_;
  File out_ = File::temporary();
  File err_ = File::temporary();
  pid_t pid_ = 0;
};

Outcome run(const Words& command);

// The built `skein`, and a program from the tests' own build.
std::string skein_path();
std::string program_path(std::string_view name);

Words operator+(Words first, const Words& second);

bool on_path(const std::string& program);
bool in_ci();
bool is_sanitized();
// The variable that lets a program without AddressSanitizer load our libraries; none without that.
Words sanitizer_runtime();
// A wrapper with that variable, for programs that leak, or ask for too much, on purpose.
Words for_preloading();

}  // namespace skein::test

// Skips the test when an optional tool is missing, except in CI, where that is a failure.
#define REQUIRE_TOOL(available, what)                          \
  if (const bool is_there = available; !is_there) {            \
    if (::skein::test::in_ci()) FAIL() << "CI needs " << what; \
    GTEST_SKIP() << "needs " << what;                          \
  }
