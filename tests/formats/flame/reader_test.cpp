#include <gmock/gmock.h>

#include "formats/judges.hpp"

namespace skein::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(FoldedReader, LaysStacksSideBySide) {
  const Trace trace = load_text(
      "# comment\r\nmain;draw 1 2;x\\x3by 3\r\nmain b 4\r\nmain;draw 1 2 2\r\nno "
      "count\r\n\r\nmain;draw 1 2;x\\x3by 1");
  EXPECT_THAT(briefly(trace), ElementsAre("zone 0 main 0+6", "zone 0 main b 6+4",
                                          "zone 1 draw 1 2 0+6", "zone 2 x;y 2+4"));
  EXPECT_THAT(trace.finding_lines(), Contains(HasSubstr("the first being line 5")));
}

TEST(FoldedReader, TakesTheLaterCountOfAComparison) {
  const Trace trace = load_text("main;draw 10 30\nmain 0 5\n");
  EXPECT_THAT(briefly(trace), ElementsAre("zone 0 main 0+35", "zone 1 draw 5+30"));
  EXPECT_EQ(trace.count_of("not_read"), 1);
  EXPECT_THAT(briefly(load_text("main;step 1 30\nmain;step 2 5\n")),
              Contains("zone 1 step 2 30+5"));
}

TEST(FoldedReader, KeepsFractionsAndNamesThatLookLikeSomethingElse) {
  EXPECT_THAT(briefly(load_text("[] (auto) 0.4\n\\x2f/base:foo 2\n")),
              ElementsAre("zone 0 //base:foo 400+2000", "zone 0 [] (auto) 0+400"));
}

}  // namespace
}  // namespace skein::test
