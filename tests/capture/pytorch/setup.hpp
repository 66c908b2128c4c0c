// Runs scripts under the releases of PyTorch that CI installs.
#pragma once

#include <fmt/core.h>

#include <cstdlib>
#include <map>

#include "capture/support.hpp"

namespace skein::test {

class WithPyTorch : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(!prefix().empty(), "PyTorch from conda-forge"); }

  [[nodiscard]] virtual std::string prefix() const { return vendor_files(); }

  // The script lies in train.py. Its first line is the one after that of R"(.
  Words python(std::string_view script, const Words& options = {}) {
    write_file(scratch / "train.py", script.substr(1));
    return for_preloading() + Words{"OMP_NUM_THREADS=1", prefix() + "/bin/python"} + options +
           Words{scratch / "train.py"};
  }

  Scratch scratch;
};

// The line of the script that has this text.
inline uint32_t line_with(std::string_view script, std::string_view text) {
  const size_t place = script.find(text);
  EXPECT_NE(place, std::string_view::npos) << text;
  return static_cast<uint32_t>(std::ranges::count(script.substr(0, place), '\n'));
}

}  // namespace skein::test

// For tests that would be slow there, and run little of the source that others do not.
#define SKIP_IF_SANITIZED() \
  if (::skein::test::is_sanitized()) GTEST_SKIP() << "it runs in the plain build"
