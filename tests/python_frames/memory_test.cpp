// Python's frames in the stacks of allocations.
#include "python_frames/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

TEST_P(EachPython, EachBlockHasTheLineThatMadeIt) {
  if (is_sanitized()) GTEST_SKIP() << "Python cannot load a sanitized libskein";
  record({"allocating.py"}, true, {"--heap"});
  EXPECT_THAT(ask(R"(select count(*), sum(line = bytes - 7000000), file, module
                     from allocations join stacks using (stack_id)
                     where function = 'scattered' and bytes > 7000000 and language = 'python')"),
              ElementsAre("13|13|/nowhere/é世😀.py|é世😀.py"));
  const Counts large = stacks("bytes", "allocations where bytes >= 262144");
  EXPECT_THAT(large, Contains(testing::Key(ContainsRegex(
                         "scattered:3 < Thread.run:[0-9]+ < Thread._bootstrap_inner:[0-9]+ "
                         "< Thread._bootstrap:[0-9]+$"))));
  EXPECT_EQ(sum_of(large, AllOf(HasSubstr("scattered:"), ContainsRegex(R"(\[(lib)?python)"))), 0);

  EXPECT_THAT(fields_of(report_json({path})["memory_functions"], {"name"}), Contains("scattered"));

  // A million floats of 32 bytes each are small objects, which Python keeps in its arenas.
  const Counts arenas = stacks("bytes", "allocations where bytes in (262144, 1048576)");
  EXPECT_NEAR(sum_of(arenas, StartsWith("(small objects; ")), 34e6, 4e6);
  EXPECT_EQ(sum_of(arenas, HasSubstr("hoard:")), 0);
}

}  // namespace
}  // namespace skein::test
