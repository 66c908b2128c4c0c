// Field numbers are spelled out, from perfetto_trace.proto, so that a wrong one in the reader
// shows.
#include <gmock/gmock.h>

#include <random>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "formats/judges.hpp"
#include "support/scratch.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::string field(uint32_t number, uint64_t value) {
  std::string bytes;
  append_varint(bytes, number << 3);
  append_varint(bytes, value);
  return bytes;
}

std::string field(uint32_t number, const std::string& content) {
  std::string bytes;
  append_varint(bytes, number << 3 | 2);
  append_sized(bytes, content);
  return bytes;
}

std::string packet(const std::string& fields, uint64_t flags = 2) {
  return field(1, field(10, 7) + field(13, flags) + fields);
}

// A thread, a clock that counts differences in microseconds, and a counter that does too.
std::string with_defaults() {
  const std::string clocks = field(1, field(1, 6) + field(2, 5000)) +
                             field(1, field(1, 3) + field(2, 1000)) +
                             field(1, field(1, 64) + field(2, 1) + field(3, 1) + field(4, 1000));
  const std::string names =
      field(2, field(1, 1) + field(2, "work")) + field(3, field(1, 1) + field(2, "size"));
  return packet(
             field(6, clocks) + field(59, field(58, 64) + field(11, field(11, 20) + field(31, 21))),
             1) +
         packet(field(8, 2) + field(12, names) +
                field(11, field(9, 1) + field(10, 1) + field(12, 4) +
                              field(4, field(1, 1) + field(4, 9)))) +
         packet(field(8, 4500) + field(58, 3) +
                field(11, field(9, 3) + field(23, "on another clock"))) +
         packet(field(8, 3) + field(11, field(9, 2) + field(12, 1))) +
         packet(
             field(60, field(1, 20) + field(4, field(1, 100) + field(2, 101) + field(5, "main")))) +
         packet(field(60, field(1, 21) + field(5, 20) +
                              field(8, field(1, 1) + field(4, 1000) + field(5, 1))));
}

const Rows with_defaults_briefly = {"mark on another clock 8500", "zone 0 work 7000+3000 size=9"};

TEST(PerfettoReader, FollowsInterningDefaultsAndClocks) {
  const Trace trace = load_text(with_defaults());
  EXPECT_EQ(briefly(trace), with_defaults_briefly);
  EXPECT_EQ(trace.catalog.threads.at(trace.zones[0].thread).name, "main");
  EXPECT_EQ(trace.events.counters.at(1).name, "thread_time of thread 101");
  EXPECT_EQ(trace.events.counters[1].value, Value(int64_t{5000}));
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
}

TEST(PerfettoReader, UnpacksCompressedPackets) {
  REQUIRE_PROGRAM("zstd");
  REQUIRE_PROGRAM("python3");
  const Scratch scratch;
  write_file(scratch / "plain", with_defaults());
  const std::string deflated =
      run({"python3", "-c",
           "import sys, zlib; sys.stdout.buffer.write(zlib.compress(open(sys.argv[1], "
           "'rb').read()))",
           scratch / "plain"})
          .out;
  EXPECT_EQ(briefly(load_text(field(1, field(50, deflated)))), with_defaults_briefly);
  EXPECT_EQ(briefly(load_text(field(1, field(133, run({"zstd", "-c", scratch / "plain"}).out)))),
            with_defaults_briefly);
}

TEST(PerfettoReader, CountsWhatItCannotUse) {
  const std::string instant = field(11, field(9, 3) + field(23, "x"));
  const Trace trace =
      load_text(packet(field(8, 1) + instant) +                    // before any state
                packet(field(8, 1) + field(58, 9) + instant, 1) +  // on an unknown clock
                packet(field(1, field(1, 0))) + packet(field(11, "\xff")) +
                packet(field(8, 2) + instant) + packet(field(8, 3) + instant).substr(0, 9));
  EXPECT_THAT(briefly(trace), ElementsAre("mark x 2"));
  EXPECT_EQ(trace.count_of("skipped_events"), 3);
  EXPECT_EQ(trace.count_of("skipped_packets"), 1);
  EXPECT_EQ(trace.count_of("cut_short"), 1);
}

TEST(PerfettoReader, SurvivesAnyFlippedByte) {
  const Scratch scratch;
  random_sketch(1).save(scratch / "t.skein");
  convert(scratch / "t.skein", scratch / "t.pftrace");
  const std::string whole = read_file(scratch / "t.pftrace");
  std::mt19937 random(3);
  for (int round = 0; round < 100; ++round) {
    std::string bytes = whole;
    bytes[whole.size() / 2 + random() % (whole.size() / 2)] ^= static_cast<char>(1 << random() % 8);
    EXPECT_GT(load_text(bytes).zones.size(), 20);
  }
}

TEST(PerfettoReader, PassesUnknownFieldsAndStopsAtAnImpossibleSize) {
  const std::string instant = packet(field(8, 1) + field(11, field(9, 3)), 1);
  const Trace trace = load_text(instant + instant + field(2, 1) + instant + "\x0a\xff\xff\xff\x7f");
  EXPECT_EQ(trace.events.marks.size(), 3);
  EXPECT_EQ(trace.count_of("cut_short"), 1);
}

}  // namespace
}  // namespace skein::test
