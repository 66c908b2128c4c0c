#include <cstdlib>

#include "collector/symbols/generated/frame_edges.hpp"
#include "runtimes/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

// CI has a JDK for Spark.
std::string java_tool(const std::string& name) {
  const char* tools = std::getenv("SKEIN_DATA_TOOLS");
  return tools != nullptr ? tools + ("/bin/" + name) : name;
}

class Java : public Test {
 protected:
  void SetUp() override {
    if (!symbols::knows_instructions) GTEST_SKIP() << "needs x86-64";
    REQUIRE_SAMPLING();
    REQUIRE_TOOL(java_tool("javac") != "javac" || on_path("javac"), "a JDK");
    ASSERT_EQ(run({java_tool("javac"), "-d", scratch.path(), source_of("Hot.java")}).status, 0);
  }

  [[nodiscard]] Sampled with(const Words& options) const {
    return Sampled(
        Words{java_tool("java"), "-XX:CompileCommand=dontinline,Hot::*", "-cp", scratch.path()} +
        options + Words{"Hot"});
  }

  Scratch scratch;
  const std::string to_the_root = " < [^<]* < JavaCalls::call_helper.* < JavaMain < .*clone3?";
};

TEST_F(Java, ShowsCompiledMethodsWithoutAMapOrFramePointers) {
  const Sampled sampled = with({});
  sampled.expect_callers("Hot.hot", "Hot.hot < Hot.middle < Hot.outer < Hot.main" + to_the_root);
  EXPECT_EQ(sampled.recorded.trace.count_of("no_code_map"), 0);
}

TEST_F(Java, ShowsInterpretedMethods) {
  with({"-Xint"}).expect_callers("Hot.hot",
                                 "Hot.hot < Hot.middle < Hot.outer < Hot.main" + to_the_root);
}

}  // namespace
}  // namespace skein::test
