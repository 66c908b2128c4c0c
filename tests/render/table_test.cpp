#include "render/table.hpp"

#include <gmock/gmock.h>

#include "render/fit.hpp"

namespace skein::render {
namespace {

using testing::ElementsAre;

Table sample() {
  Table table(
      {{"name", Table::Kind::name}, {"count"}, {"unused"}, {"median", Table::Kind::figure, 1}});
  table.add_row({"a_rather_long_name_for_a_zone", "1,000", "", "5 ns"});
  table.add_row({"名前\n", "7", "", "12 us"});
  return table;
}

TEST(Table, AlignsByTerminalColumns) {
  EXPECT_EQ(sample().render(80),
            "  name                           count  median\n"
            "  a_rather_long_name_for_a_zone  1,000    5 ns\n"
            "  名前\\n                             7   12 us\n");
}

TEST(Table, ShortensNamesAndThenDropsColumns) {
  EXPECT_EQ(sample().render(38),
            "  name                   count  median\n"
            "  a_rather_lon...a_zone  1,000    5 ns\n"
            "  名前\\n                     7   12 us\n");
  EXPECT_EQ(sample().render(24),
            "  name             count\n"
            "  a_rather...zone  1,000\n"
            "  名前\\n               7\n");
}

TEST(Fit, NamesKeepThePartThatTellsThemApart) {
  const auto kernel = [](const std::string& functor) {
    return "void at::native::vectorized_elementwise_kernel<4, " + functor +
           "<float>, Array<char*, 3>>(int, Array<char*, 3>)";
  };
  const std::vector<std::string> names = {kernel("AddFunctor"), "short", kernel("MulFunctor")};
  EXPECT_THAT(shorten_apart(names, 40),
              ElementsAre("void at::na...l<4, AddFunctor<float>,...", "short",
                          "void at::na...l<4, MulFunctor<float>,..."));
}

TEST(Fit, WrapsAtSpacesWhereItCan) {
  EXPECT_THAT(wrap("one two three abcdefghij", 7),
              ElementsAre("one two", "three", "abcdefg", "hij"));
}

}  // namespace
}  // namespace skein::render
