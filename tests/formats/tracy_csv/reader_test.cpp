#include "formats/foreign_fixture.hpp"

namespace skein::test {
namespace {

using TracyCsv = ForeignFile;

TEST_F(TracyCsv, NestsZonesWhoseNamesHaveCommas) {
  save(tracy_zones + "memory,,,1200,,,5.5\n");
  EXPECT_THAT(ask("select thread, name, depth, self_ns, file, line from zones order by start_ns"),
              ElementsAre("1|Frame|0|700|main.cpp|10", "2|Load|0|50|load.cpp|4",
                          "1|std::map<int, int>::find|1|200|map.hpp|7"));
  EXPECT_THAT(ask("select key, value from args"), ElementsAre("text|level 3"));
  EXPECT_THAT(findings(), ElementsAre("skipped_events|1"));
}

TEST_F(TracyCsv, ACaptureAndOtherKnownFilesGetTheCommandThatConvertsThem) {
  save("tr\xfdP\1\4");
  EXPECT_THAT(refusal(), HasSubstr("`tracy-csvexport -u " + path + " > zones.csv`"));
  save(std::string("PERFILE2h\0\0\0", 12));
  EXPECT_THAT(refusal(), HasSubstr("`perf script -i " + path + " > perf.txt`"));
}

}  // namespace
}  // namespace skein::test
