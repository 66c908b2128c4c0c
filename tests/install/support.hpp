// For tests that use Skein from outside its checkout, as users do.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>

#include "support/process.hpp"
#include "support/scratch.hpp"

namespace skein::test {

// The standard output of a command that has to succeed.
inline std::string output_of(const Words& command) {
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 0) << ::testing::PrintToString(command) << outcome.out << outcome.err;
  return outcome.out;
}

// This build, installed and then moved.
class Installation : public ::testing::Test {
 protected:
  void SetUp() override {
    output_of({SKEIN_CMAKE, "--install", in_build(""), "--prefix", scratch / "first"});
    std::filesystem::rename(scratch / "first", prefix);
  }

  Scratch scratch;
  std::string prefix = scratch / "moved prefix";
  std::string skein = prefix + "/bin/skein";
  std::string trace = scratch / "trace.skein";
};

}  // namespace skein::test
