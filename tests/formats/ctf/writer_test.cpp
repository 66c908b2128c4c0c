#include <gmock/gmock.h>

#include <filesystem>
#include <random>
#include <set>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "formats/awkward_names.hpp"
#include "formats/ctf/tracer.hpp"
#include "formats/judges.hpp"
#include "support/scratch.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

namespace fs = std::filesystem;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

size_t entries_in(const std::string& folder) {
  return std::distance(fs::directory_iterator(folder), {});
}

class Ctf : public ::testing::Test {
 protected:
  void SetUp() override { REQUIRE_PROGRAM("babeltrace2"); }

  static void add_mark(ctf::Tracer& tracer, Nanos time, std::string_view name = "mark") {
    tracer.add(Mark{tracer.new_id(), 1, MarkKind::mark, {name}, time});
  }

  // "time name" for each.
  [[nodiscard]] Rows marks() const {
    Rows rows;
    for (const std::string& line : ask_babeltrace(folder)) {
      if (line.find("] mark: ") != std::string::npos)
        rows.push_back(std::to_string(std::stoll(line.substr(1))) + " " + field_of(line, "name"));
    }
    return rows;
  }

  void expect_in_order(const std::vector<Nanos>& times, size_t queue_size, size_t files) {
    const size_t descriptors = entries_in("/proc/self/fd");
    ctf::Tracer tracer(folder, {.packet_size = 4096, .queue_size = queue_size});
    for (const Nanos time : times) add_mark(tracer, time);
    EXPECT_LE(entries_in("/proc/self/fd"), descriptors + ctf::Streams::max_open + 1);
    tracer.flush();
    EXPECT_EQ(entries_in(folder), files + 2);  // with the metadata and the entities
    Rows expected;
    for (const Nanos time : std::multiset<Nanos>(times.begin(), times.end()))
      expected.push_back(std::to_string(time) + " mark");
    EXPECT_TRUE(marks() == expected);
  }

  Scratch scratch;
  std::string folder = scratch / "ctf";
};

TEST_F(Ctf, ReordersWithinItsQueue) {
  std::mt19937 random(1);
  std::vector<Nanos> times(5000);
  for (size_t i = 0; i < times.size(); ++i) times[i] = static_cast<Nanos>(i + random() % 150);
  expect_in_order(times, 200, 1);
}

TEST_F(Ctf, OpensAnotherStreamForARecordThatIsTooLate) {
  expect_in_order({10, 20, 30, 40, 5}, 2, 2);
  expect_in_order({10, 20, 30, 40, 25}, 2, 1);
}

TEST_F(Ctf, BoundsItsFilesForReversedInput) {
  std::vector<Nanos> times;
  for (Nanos time = 20'000; time > 0; --time) times.push_back(time);
  expect_in_order(times, 200, ctf::Streams::max_open + 1);
}

TEST_F(Ctf, IsWholeAfterEachFlushAndSharesItsFolder) {
  ctf::Tracer first(folder, {.prefix = "api"});
  ctf::Tracer second(folder, {.prefix = "kernels"});
  add_mark(first, 30, "a");
  add_mark(second, 20, "b");
  first.flush();
  EXPECT_THAT(marks(), ElementsAre("30 a"));
  add_mark(first, 10, "c");
  first.flush();
  second.flush();
  EXPECT_THAT(marks(), ElementsAre("10 c", "20 b", "30 a"));
  EXPECT_TRUE(fs::exists(folder + "/kernels_0"));
}

TEST_F(Ctf, WritesOnlyWholePacketsOfTheChosenSize) {
  ctf::Tracer tracer(folder, {.packet_size = 512, .queue_size = 0});
  for (Nanos time = 1; time <= 100; ++time) add_mark(tracer, time);
  const std::string bytes = read_file(folder + "/skein_0");  // without a flush
  ASSERT_GT(bytes.size(), 5000);
  ASSERT_EQ(bytes.size() % 512, 0);
  uint64_t last_end = 0;
  for (size_t at = 0; at < bytes.size(); at += 512) {
    const auto [magic, begin, end, content_bits, packet_bits] =
        ByteReader(std::string_view(bytes).substr(at)).plain<std::array<uint64_t, 5>>();
    EXPECT_EQ(std::tuple(magic, begin, packet_bits), std::tuple(0xc1fc1fc1, last_end + 1, 8 * 512));
    EXPECT_LE(content_bits, packet_bits);
    last_end = end;
  }
  EXPECT_EQ(marks().size(), last_end);
}

TEST_F(Ctf, CountsDiscardedEvents) {
  Sketch sketch;
  sketch.parcel().gaps.push_back({1, GapKind::dropped, 100, 50, 42});
  sketch.save(scratch / "t.skein");
  convert(scratch / "t.skein", folder, "ctf");
  std::string warnings;
  ask_babeltrace(folder, &warnings);
  EXPECT_THAT(warnings, HasSubstr("discarded 42 events"));
}

TEST_F(Ctf, KeepsNamesOutOfTheMetadata) {
  Sketch sketch;
  sketch.info.host = "\"; }; event {";
  for (const AwkwardName& name : awkward_names()) sketch.mark(1, name.bytes);
  sketch.save(scratch / "t.skein");
  convert(scratch / "t.skein", folder, "ctf", {.packet_size = 4096});
  EXPECT_THAT(read_file(folder + "/metadata"), Not(HasSubstr(sketch.info.host)));
  const Rows rows = marks();
  EXPECT_EQ(rows.size(), awkward_names().size());
  EXPECT_THAT(rows, Contains(HasSubstr(std::string(64 << 10, 'w'))));
  EXPECT_THAT(rows, Contains(HasSubstr(R"(nul\\x00after)")));
}

TEST_F(Ctf, ReplacesOnlyAnEarlierExport) {
  random_sketch(1).save(scratch / "t.skein");
  convert(scratch / "t.skein", folder, "ctf");
  convert(scratch / "t.skein", folder, "ctf");
  std::filesystem::copy_file(folder + "/skein_0", folder + "/other_0");
  EXPECT_THROW(convert(scratch / "t.skein", folder, "ctf"), Error);
  std::filesystem::remove(folder + "/other_0");
  write_file(folder + "/notes.txt", "mine");
  EXPECT_THROW(convert(scratch / "t.skein", folder, "ctf"), Error);
  EXPECT_EQ(read_file(folder + "/notes.txt"), "mine");
  EXPECT_THROW(ctf::Tracer(scratch / "other", {.prefix = "../up"}), Error);
  EXPECT_THROW(ctf::Tracer(scratch / "other", {.packet_size = 0}), Error);
}

}  // namespace
}  // namespace skein::test
