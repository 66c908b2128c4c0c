// A recording, and questions about its memory and samples.
#pragma once

#include <gmock/gmock.h>

#include "support/scripted.hpp"

namespace skein::test {

class Profile {
 public:
  // `wrapper` goes before `skein record`.
  Profile(const Words& command, const Words& options, const Words& wrapper = {});

  // Of the rows with that name; all zero if there is none.
  [[nodiscard]] questions::MemoryUse use_of(std::string_view function) const;
  [[nodiscard]] questions::FunctionRow samples_of(std::string_view function) const;
  // The frames of the first stack that has the function.
  [[nodiscard]] std::vector<questions::FrameRow> stack_with(std::string_view function) const;
  [[nodiscard]] Counts findings() const { return finding_counts(report.findings); }
  // The weights of `skein export --format folded`, by stack.
  [[nodiscard]] Counts folded(const Words& options) const;

  Scratch scratch;
  std::string path = scratch / "trace.skein";
  Outcome outcome;
  questions::Report report;
};

// "blocks 3, allocated 30, peak 20, leaked 10 in 1, temporary 2"
std::string text_of(const questions::MemoryUse& use);
Words functions_of(const std::vector<questions::FrameRow>& frames);
// The sum for the stacks that have this text.
uint64_t weight_with(const Counts& folded, std::string_view part);

bool kernel_allows_sampling();

}  // namespace skein::test

#define REQUIRE_SAMPLING() \
  REQUIRE_TOOL(::skein::test::kernel_allows_sampling(), "kernel.perf_event_paranoid of 2 or less")
