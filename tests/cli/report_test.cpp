// What `skein report` prints.
#include <gmock/gmock.h>
#include <simdjson.h>

#include <sstream>

#include "render/fit.hpp"
#include "support/scripted.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

class ReportCommand : public testing::Test {
 protected:
  ReportCommand() {
    sketch.begin(0, "frame");
    sketch.kernel(3000, 1'003'000, "blur", sketch.zone(1000, 2000, "submit"));
    sketch.kernel(2'003'000, 4'003'000, "blur", sketch.zone(2000, 5000, "submit"));
    sketch.end(5'000'000);
    sketch.parcel().counters = {{1, "queue", 10, int64_t{1200}}, {1, "queue", 20, 0.5}};
    sketch.parcel().clock_points = {{1, 0, 0, 250}};
  }

  std::string report(const Words& options = {}, int columns = 80) {
    sketch.save(scratch / "t.skein");
    return run(Words{"env", "COLUMNS=" + std::to_string(columns), skein_path(), "report",
                     scratch / "t.skein"} +
               options)
        .out;
  }

  Scratch scratch;
  Sketch sketch;
};

TEST_F(ReportCommand, TheWholePage) {
  EXPECT_EQ(report({"--section", "all"}), R"(sketch
5.00 ms, 1 process, 2 threads: 3 zones, 2 GPU operations, 2 counter samples

Where the run's 5.00 ms went
  part                   time  share
  in the zone frame   5.00 ms  99.9%
  in the zone submit  4.00 us   0.1%

Diagnosis
  1. For 1.00 ms, 25% of the GPU's time, work has been launched and the trace
     shows none running; the longest delay is at 1.00 ms. It may wait for
     another device or process, or for operations that the trace lacks. Record
     all that uses the GPU, with skein record -- PROGRAM. [idle]
  From its first operation to its last the GPU is busy for 75.0%.

GPU time, from first operation to last
  device     span  compute   idle
  device  4.00 ms    75.0%  25.0%

Why the GPU was idle
  cause      time   share  count  longest       at
  queued  1.00 ms  100.0%      1  1.00 ms  1.00 ms

From launch to start
  launches                           count      p50      p99      max
  all, with their time in the queue      2  1.00 us  2.00 ms  2.00 ms

GPU time by family
  family     time   share  count  longest       at
  other   3.00 ms  100.0%      2  2.00 ms  2.00 ms

GPU time by the zone that launched it
  zone       time   share  count  longest       at
  submit  3.00 ms  100.0%      2  2.00 ms  2.00 ms

Critical path
  on   name       time  share  count  longest       at
  cpu  frame   5.00 ms  99.9%      2  5.00 ms  5.00 us
  cpu  submit  4.00 us   0.1%      2  3.00 us  2.00 us

Zones
  zone    count    total     self     mean      p50      p99      max
  frame       1  5.00 ms  5.00 ms  5.00 ms  5.00 ms  5.00 ms  5.00 ms
  submit      2  4.00 us  4.00 us  2.00 us  1.00 us  3.00 us  3.00 us

GPU operations
  operation  kind    count    total     mean      p50      p99      max
  blur       kernel      2  3.00 ms  1.50 ms  1.00 ms  2.00 ms  2.00 ms

Devices, from first operation to last
  device  api   operations     busy     idle    use  clock error
  device  Test           2  3.00 ms  1.00 ms  75.0%       250 ns

Counters
  counter  samples  min    max  last
  queue          2  0.5  1,200   0.5
)");
}

TEST_F(ReportCommand, JsonHasTheSameFigures) {
  simdjson::dom::parser parser;
  const simdjson::dom::element json = parser.parse(report({"--json"}));
  const auto number = [&](const char* pointer) {
    return json.at_pointer(pointer).get_int64().value();
  };
  EXPECT_EQ(number("/trace/duration_ns"), 5'000'000);
  EXPECT_EQ(number("/zones/0/self_ns"), 4'996'000);
  EXPECT_EQ(number("/zones/1/count"), 2);
  EXPECT_EQ(number("/zones/1/p50_ns"), 1000);
  EXPECT_EQ(number("/gpu_ops/0/total_ns"), 3'000'000);
  EXPECT_EQ(number("/devices/0/idle_ns"), 1'000'000);
  EXPECT_EQ(number("/devices/0/clock_error_ns"), 250);
  EXPECT_EQ(number("/counters/0/max"), 1200);
}

TEST_F(ReportCommand, FitsAnyWidthWhateverTheNames) {
  sketch.zone(0, 1, "\x1b[2J\r\n\xff" + std::string(70'000, 'w'), 2);
  sketch.begin(1, "名前名前名前名前名前名前名前名前名前名前名前名前", 2);
  for (const int columns : {40, 60, 80, 200}) {
    std::istringstream page(report({}, columns));
    size_t lines = 0;
    for (std::string line; std::getline(page, line); ++lines) {
      EXPECT_LE(render::display_width(line), columns) << line;
      EXPECT_EQ(line.find_first_of("\x1b\r\xff"), std::string::npos);
    }
    EXPECT_GT(lines, 20);
  }
}

TEST_F(ReportCommand, SaysHowManyRowsItLeavesOut) {
  EXPECT_THAT(
      report({"--rows", "1", "--section", "zones"}),
      testing::AllOf(testing::HasSubstr("and 1 more"), testing::Not(testing::HasSubstr("submit"))));
}

TEST_F(ReportCommand, ReadsAPipe) {
  const std::string expected = report();
  EXPECT_EQ(
      run({"sh", "-c", R"(cat "$1" | COLUMNS=80 "$0" report -)", skein_path(), scratch / "t.skein"})
          .out,
      expected);
}

}  // namespace
}  // namespace skein::test
