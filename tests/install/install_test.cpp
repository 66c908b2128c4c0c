// Installs this build, moves the installation, and uses it from there.
#include <gmock/gmock.h>

#include <filesystem>

#include "support/process.hpp"
#include "support/scratch.hpp"

namespace skein::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// The standard output of a command that has to succeed.
std::string output_of(const Words& command) {
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 0) << ::testing::PrintToString(command) << outcome.out << outcome.err;
  return outcome.out;
}

class Installation : public ::testing::Test {
 protected:
  void SetUp() override {
    output_of({SKEIN_CMAKE, "--install", in_build(""), "--prefix", scratch / "first"});
    std::filesystem::rename(scratch / "first", prefix);
  }

  [[nodiscard]] std::string report_on(const std::string& program) const {
    output_of({skein, "record", "-o", trace, "--", program});
    return output_of({skein, "report", trace});
  }

  void expect_working_programs(const std::string& folder) const {
    EXPECT_THAT(output_of({"ldd", folder + "/in_c"}), HasSubstr(prefix));
    EXPECT_THAT(report_on(folder + "/in_c"), HasSubstr("zone from C "));
    EXPECT_THAT(report_on(folder + "/in_cxx"), HasSubstr("zone from C++"));
    EXPECT_EQ(output_of({folder + "/with_io", scratch / "own.db"}), "written and read\n");
  }

  Scratch scratch;
  std::string prefix = scratch / "moved prefix";
  std::string skein = prefix + "/bin/skein";
  std::string trace = scratch / "trace.skein";
  std::string consumer = in_source("tests/install/consumer");
};

TEST_F(Installation, ServesFindPackage) {
  const std::string build = scratch / "build";
  output_of(
      {SKEIN_CMAKE, "-S", consumer, "-B", build, "-G", "Ninja", "-DCMAKE_PREFIX_PATH=" + prefix});
  output_of({SKEIN_CMAKE, "--build", build});
  expect_working_programs(build);
}

TEST_F(Installation, ServesPkgConfig) {
  // pkg-config escapes the space for a shell, as in a makefile.
  const std::string script = R"(
    flags="$(pkg-config --cflags --libs skein) -Wl,-rpath,'$1/lib'"
    eval "cc '$2/main.c' -o in_c $flags && c++ -std=c++17 '$2/main.cpp' -o in_cxx $flags"
    flags="$(pkg-config --cflags --libs skein-io) -Wl,-rpath,'$1/lib'"
    eval "c++ -std=c++17 '$2/with_io.cpp' -o with_io $flags")";
  output_of({"env", "-C", scratch.path(), "PKG_CONFIG_PATH=" + prefix + "/lib/pkgconfig", "sh",
             "-ec", script, "sh", prefix, consumer});
  expect_working_programs(scratch.path());
}

TEST_F(Installation, BringsItsOwnVulkanLayer) {
  const std::string environment =
      output_of({"env", "-i", skein, "record", "-o", trace, "--", "/usr/bin/env"});
  EXPECT_THAT(environment, HasSubstr(prefix));
  EXPECT_THAT(environment, Not(HasSubstr(in_build(""))));

  output_of({skein, "record", "-o", trace, "--", in_build("bin/skein-example")});
  EXPECT_THAT(output_of({skein, "export", trace, "-o", "-", "--format", "chrome"}),
              HasSubstr("skein.gpu_op.kernel"));
}

}  // namespace
}  // namespace skein::test
