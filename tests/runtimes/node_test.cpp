#include "runtimes/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

class Node : public Test {
 protected:
  void SetUp() override {
    REQUIRE_SAMPLING();
    REQUIRE_TOOL(on_path("node"), "Node.js");
  }

  // It leaves a log and its jitdump in the working folder.
  [[nodiscard]] Sampled with(const Words& options) const {
    Sampled sampled(Words{"env", "-C", scratch.path(), "node", "--no-turbo-inlining"} + options +
                    Words{source_of("hot.js")});
    remove_perf_map(sampled.recorded.outcome);
    return sampled;
  }

  static void expect_functions(const Sampled& sampled) {
    sampled.expect_callers("hot", R"(hot < middle < outer < \(anonymous hot.js:1\) < .* < _start)",
                           95);
    const Frame hot = sampled.frames_from("hot").at(0);
    EXPECT_EQ(hot.file, source_of("hot.js"));
    EXPECT_EQ(hot.line, line_in("hot.js", "function hot"));
    EXPECT_EQ(sampled.recorded.trace.count_of("no_code_map"), 0);
  }

  Scratch scratch;
};

TEST_F(Node, ShowsItsFunctionsFromAPerfMap) {
  const Sampled sampled = with({"--perf-basic-prof", "--interpreted-frames-native-stack"});
  expect_functions(sampled);
  // It builds no frame.
  sampled.expect_callers("Builtins_LoadIC_Megamorphic", "[^<]* < lookUp < middle < .*", 80);
}

TEST_F(Node, ShowsItsFunctionsFromAJitdump) {
  expect_functions(with({"--perf-prof", "--interpreted-frames-native-stack"}));
}

TEST_F(Node, IsToldWhichFlagsGiveNames) {
  const Sampled sampled = with({});
  sampled.expect_callers("(generated code)", ".* < _start", 95);
  EXPECT_THAT(sampled.recorded.trace.finding_lines(),
              Contains(AllOf(StartsWith("no_code_map"),
                             HasSubstr("--perf-basic-prof --interpreted-frames-native-stack"))));
}

}  // namespace
}  // namespace skein::test
