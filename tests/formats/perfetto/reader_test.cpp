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

// Both have the same numbers for their process, thread, track and sequence.
std::string on_machine(uint64_t machine, const std::string& name, uint64_t time) {
  const std::string from = field(58, 6) + (machine == 0 ? "" : field(98, machine));
  return packet(from + field(6, field(1, field(1, 6) + field(2, time))), 1) +
         packet(from + field(60, field(1, 20) + field(4, field(1, 100) + field(2, 101)))) +
         packet(from + field(8, time) + field(11, field(9, 1) + field(11, 20) + field(23, name))) +
         packet(from + field(8, time + 500) + field(11, field(9, 2) + field(11, 20)));
}

std::string exchange(uint64_t remote, uint64_t host) {
  const auto snapshot = [](uint64_t time) { return field(1, field(1, 6) + field(2, time)); };
  return field(1, field(2, snapshot(remote)) + field(3, snapshot(host)));
}

Rows slices_by_perfetto(const std::string& bytes) {
  const Scratch scratch;
  write_file(scratch / "t.pftrace", bytes);
  return ask_perfetto(scratch / "t.pftrace", {"select name, ts, dur from slice order by ts"})
      .answers.at(0);
}

TEST(PerfettoReader, KeepsMachinesApartAndAlignsTheirClocks) {
  const std::string host = on_machine(0, "on the host", 1000);
  const std::string guest = on_machine(5, "in the guest", 71'200);
  const Trace unrelated = load_text(host + guest);
  EXPECT_EQ(unrelated.catalog.processes.size(), 2);
  EXPECT_EQ(unrelated.count_of("unaligned"), 1);

  const std::string whole =
      host + packet(field(98, 5) + field(107, exchange(70'100, 110) + exchange(70'120, 130)), 0) +
      guest;
  const Trace trace = load_text(whole);
  EXPECT_THAT(briefly(trace),
              ElementsAre("zone 0 in the guest 1200+500", "zone 0 on the host 1000+500"));
  const Key machine = trace.catalog.process_of(trace.zones.at(1).thread).host;
  EXPECT_EQ(trace.catalog.definitions.at(machine).name, "machine 5");
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
  REQUIRE_PERFETTO();
  EXPECT_THAT(slices_by_perfetto(whole),
              ElementsAre("on the host|1000|500", "in the guest|1200|500"));
}

std::string marker(uint64_t time, uint64_t tid, const std::string& text) {
  return field(2, field(1, time) + field(2, tid) + field(3, field(2, text + "\n")));
}

TEST(PerfettoReader, ReadsAtraceMarkersAcrossCpus) {
  const std::string tree = field(1, field(1, 10) + field(3, "game") + field(3, "--fast")) +
                           field(2, field(1, 11) + field(2, "render") + field(3, 10));
  const std::string whole =
      packet(field(1, field(1, 0) + marker(300, 11, "E") + marker(400, 11, "E|10") +
                          marker(500, 12, "F|10|load|7") + marker(600, 12, "H|10|net|7")),
             0) +
      packet(field(1, field(1, 1) + marker(100, 11, "B|10|frame") + marker(200, 11, "B|10|a|b") +
                          marker(210, 11, "S|10|load|7") + marker(220, 11, "G|10|net|fetch|7") +
                          marker(230, 11, "C|10|queued|3") + marker(240, 11, "I|10|tick")),
             0) +
      packet(field(2, tree), 0);
  const Trace trace = load_text(whole);
  EXPECT_THAT(briefly(trace),
              ElementsAre("async fetch 220+380", "async load 210+290", "mark tick 240",
                          "zone 0 frame 100+300", "zone 1 a|b 200+100"));
  EXPECT_EQ(trace.catalog.threads.at(trace.zones[0].thread).name, "render");
  EXPECT_EQ(trace.catalog.process_of(trace.zones[0].thread).name, "game");
  EXPECT_EQ(trace.events.counters.at(0).value, Value(3.0));
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
  EXPECT_EQ(load_text(whole + packet(field(1, marker(700, 11, "just a text")), 0))
                .count_of("skipped_packets"),
            1);
  REQUIRE_PERFETTO();
  EXPECT_THAT(slices_by_perfetto(whole), ElementsAre("frame|100|300", "a|b|200|100", "load|210|290",
                                                     "fetch|220|380", "tick|240|0"));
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
                packet(field(1, field(2, field(1, 5)))) + packet(field(11, "\xff")) +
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
