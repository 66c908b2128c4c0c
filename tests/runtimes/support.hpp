// The call stacks that a recording sampled.
#pragma once

#include "memory/support.hpp"

namespace skein::test {

class Sampled {
 public:
  // Records with --sample, and expects the program to succeed.
  explicit Sampled(const Words& command);

  // Of each sample that has the function: the names from it outwards, as "hot < middle < main".
  [[nodiscard]] Words stacks_from(std::string_view function) const;
  // The frames from the function outwards, in the first sample that has it.
  [[nodiscard]] std::vector<Frame> frames_from(std::string_view function) const;
  // Expects samples in the function, of which nearly all have a stack that matches.
  void expect_callers(std::string_view function, const std::string& pattern,
                      int percent = 98) const;

  Recording recorded;

 private:
  std::vector<StackId> stacks_;
};

// In tests/runtimes/programs.
std::string source_of(std::string_view program);
uint32_t line_in(std::string_view program, std::string_view text);

// Removes the perf map of a program whose output begins with its pid.
void remove_perf_map(const Outcome& outcome);

}  // namespace skein::test
