#include <gmock/gmock.h>

#include "formats/awkward_names.hpp"
#include "formats/judges.hpp"
#include "support/scratch.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Flame : public ::testing::Test {
 protected:
  std::string write(std::string_view name, FlameWeight weight = FlameWeight::zones) {
    sketch.save(scratch / "t.skein");
    findings = convert(scratch / "t.skein", scratch / name, "", {.weight = weight});
    return scratch / name;
  }
  Rows folded(FlameWeight weight = FlameWeight::zones) {
    return lines_of(read_file(write("t.folded", weight)));
  }

  static std::string xpath(const std::string& path, const std::string& query) {
    const Outcome outcome = run({"xmllint", "--xpath", query, path});
    EXPECT_EQ(outcome.err, "");
    return outcome.out;
  }

  Scratch scratch;
  Sketch sketch;
  Findings findings;
};

TEST_F(Flame, HangsGpuWorkUnderItsLaunch) {
  sketch.begin(0, "step");
  const EventId launch = sketch.zone(10, 30, "launch");
  sketch.next_parcel();
  sketch.end(100);
  sketch.zone(0, 7, "step", 2);
  sketch.kernel(40, 90, "gemm", launch);
  sketch.kernel(90, 95, "gemm", launch);
  sketch.kernel(0, 3, "early");
  EXPECT_THAT(folded(), ElementsAre("step 87", "step;launch 20"));
  EXPECT_THAT(folded(FlameWeight::kernels),
              ElementsAre("(no launch);early 3", "step;launch;gemm 55"));
  EXPECT_THAT(folded(FlameWeight::copies), IsEmpty());
  EXPECT_EQ(findings.all().back().kind, "nothing_to_draw");
}

TEST_F(Flame, KeepsEachNameOneFrameOnOneLine) {
  Nanos time = 0;
  for (const char* name : {"a;b", "two\nlines", "#1", " padded ", "", "//x"}) {
    sketch.zone(time, time + 1, name);
    ++time;
  }
  EXPECT_THAT(folded(), ElementsAre(R"(\x20padded\x20 1)", R"(\x231 1)", "(unnamed) 1",
                                    R"(\x2f/x 1)", R"(a\x3bb 1)", R"(two\nlines 1)"));
}

TEST_F(Flame, JoinsStacksThatItHadToSpill) {
  constexpr int names = 130'000;
  for (int i = 0; i < 2 * names; ++i) {
    sketch.zone(i, i + 1, std::string(40, 'x') + std::to_string(i % names));
    if (i % 10'000 == 0) sketch.next_parcel();
  }
  const Rows lines = folded();
  EXPECT_EQ(lines.size(), names);
  EXPECT_TRUE(std::ranges::is_sorted(lines));
  EXPECT_TRUE(
      std::ranges::all_of(lines, [](const std::string& line) { return line.ends_with(" 2"); }));
}

TEST_F(Flame, DrawsBoxesAsWideAsTheirTime) {
  REQUIRE_PROGRAM("xmllint");
  sketch.begin(0, "outer");
  sketch.zone(0, 250, "inner");
  sketch.end(1000);
  const std::string svg = write("t.svg");
  EXPECT_THAT(
      lines_of(xpath(svg, "//*[@data-weight]/*[1]/text()")),
      ElementsAre("inner (250 ns, 25.00%)", "outer (1.00 us, 100.00%)", "all (1.00 us, 100.00%)"));
  EXPECT_THAT(xpath(svg, "string(//*[@data-weight=250]/*[2]/@width)"), HasSubstr("25.0000%"));
}

TEST_F(Flame, KeepsNamesTextInSvg) {
  REQUIRE_PROGRAM("xmllint");
  const std::string attack = "]]></title><script>alert(1)</script>&amp;\xef\xbf\xbf";
  sketch.info.command = attack;
  Nanos time = 100;
  sketch.zone(0, time, attack);
  for (const AwkwardName& name : awkward_names()) {
    sketch.zone(time, time + 10, name.bytes);
    time += 10;
  }
  const std::string svg = write("t.svg");
  EXPECT_THAT(lines_of(xpath(svg, "count(//*[local-name() = 'script'])")), ElementsAre("1"));
  EXPECT_THAT(lines_of(xpath(svg, "count(//*[@data-weight = 10])")),
              ElementsAre(std::to_string(awkward_names().size())));
  EXPECT_THAT(xpath(svg, "string(//*[@data-weight = 100]/*[1])"),
              HasSubstr("<script>alert(1)</script>&amp;"));
}

}  // namespace
}  // namespace skein::test
