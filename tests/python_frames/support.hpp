// Scripts that know nothing of Skein, recorded under each Python that is installed.
#pragma once

#include "waits/support.hpp"

namespace skein::test {

// Takes a version such as "3.12", or "system" for the distribution's, which is stripped.
class EachPython : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  // Of a script in programs/.
  static Words command_for(const Words& script_and_arguments);
  void record(const Words& script_and_arguments, bool has_perf_events = true,
              const Words& options = {});
  [[nodiscard]] Rows ask(const std::string& query) const { return ask_skein({path}, query); }
  // The sums of `value` in the rows of `source`, by stack. A stack reads "inner:12 < [libc.so.6] <
  // outer:3": a native frame is given by its file, and those of one file as one.
  [[nodiscard]] Counts stacks(const std::string& value, const std::string& source) const;

  Scratch scratch;
  std::string path = scratch / "trace.skein";
  Outcome outcome;
};

std::string script_path(const std::string& name);
// "function:12", for the first line of the script that has the text.
std::string at(const std::string& function, const std::string& script, std::string_view text);
// The sum for the stacks that match.
double sum_of(const Counts& stacks,
              const testing::Matcher<const std::string&>& matcher = testing::_);

}  // namespace skein::test
