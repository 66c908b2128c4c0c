// Files that were cut short, damaged, or written by a later release.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <xxhash.h>

#include <fstream>
#include <random>
#include <set>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "store/compression.hpp"
#include "store/event_block.hpp"
#include "store/framing.hpp"
#include "store/live_location.hpp"
#include "support/scripted.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using Ids = std::set<EventId>;

struct Block {
  uint64_t end;  // its offset in the file
  Ids ids;       // of its zones, marks and GPU operations
};

class Damage : public testing::TestWithParam<uint32_t> {
 protected:
  Damage() {
    write_file(path, bytes);
    const File file = File::open(path, O_RDONLY);
    store::BlockScanner scanner(file, store::file_header_size, bytes.size());
    while (const auto item = scanner.next()) {
      Parcel parcel;
      store::BlockDecoder().decode(item->payload, Feed::Detail::all, parcel);
      blocks.push_back({scanner.offset(), ids_in(parcel, parcel.zones)});
    }
  }

  static Ids ids_in(const Parcel& parcel, const auto& zones) {
    Ids ids;
    for (const Zone& zone : zones) EXPECT_TRUE(ids.insert(zone.id).second);
    for (const Mark& mark : parcel.marks) ids.insert(mark.id);
    for (const GpuOp& op : parcel.gpu_ops) ids.insert(op.id);
    return ids;
  }

  Ids ids_of_blocks(const std::function<bool(size_t)>& is_intact) const {
    Ids ids;
    for (size_t i = 0; i < blocks.size(); ++i) {
      if (is_intact(i)) ids.insert(blocks[i].ids.begin(), blocks[i].ids.end());
    }
    return ids;
  }

  [[nodiscard]] Trace load(std::string_view content) const {
    write_file(path, content);
    return load_trace(path);
  }

  Scratch scratch;
  std::string path = scratch / "t.skein";
  std::string bytes = random_sketch(GetParam()).stored();
  std::vector<Block> blocks;
};

TEST_P(Damage, ACutAtAnyByteLeavesTheWholeBlocksBeforeIt) {
  for (size_t size = 1; size < bytes.size(); ++size) {
    const Trace trace = load(std::string_view(bytes).substr(0, size));
    ASSERT_EQ(ids_in(trace.events, trace.zones),
              ids_of_blocks([&](size_t i) { return blocks[i].end <= size; }))
        << size;
    ASSERT_EQ(trace.count_of("cut_short"), 1) << size;
    ASSERT_EQ(trace.count_of("damaged_block"), 0) << size;
  }
}

TEST_P(Damage, AFlippedByteCostsItsBlockAlone) {
  std::mt19937 random(GetParam());
  for (size_t at = 0; at < bytes.size(); at += at < 64 ? 1 : 1 + random() % 8) {
    std::string damaged = bytes;
    damaged[at] = static_cast<char>(damaged[at] ^ (1 + random() % 255));
    const Trace trace = load(damaged);
    const auto is_intact = [&](size_t i) {
      return at >= blocks[i].end || at < (i == 0 ? store::file_header_size : blocks[i - 1].end);
    };
    ASSERT_EQ(ids_in(trace.events, trace.zones), ids_of_blocks(is_intact)) << at;
    ASSERT_EQ(trace.count_of("damaged_block"), 1) << at;
    for (const ZoneRow& zone : trace.zones) ASSERT_GE(zone.self, 0) << at;
  }
}

TEST_P(Damage, WhatIsMissingIsAGapAndStaysOneAfterRepair) {
  bytes.erase(blocks[1].end + 100, 10);
  const Trace trace = load(bytes);
  EXPECT_EQ(ids_in(trace.events, trace.zones), ids_of_blocks([](size_t i) { return i != 2; }));
  EXPECT_THAT(trace.events.gaps, testing::Contains(testing::Field(&Gap::kind, GapKind::missing)));

  ASSERT_EQ(run({skein_path(), "export", path, "-o", scratch / "repaired.skein"}).status, 0);
  const Trace repaired = load_trace(scratch / "repaired.skein");
  EXPECT_EQ(event_lines(repaired), event_lines(trace));
  EXPECT_EQ(finding_counts(repaired.findings), finding_counts(trace.findings));
}

TEST_P(Damage, NonsenseWithTheRightChecksumIsAFinding) {
  std::mt19937 random(GetParam());
  const size_t payload_start = blocks[0].end + 40;
  uint64_t refused = 0;
  for (int round = 0; round < 300; ++round) {
    std::string payload = bytes.substr(payload_start, blocks[1].end - payload_start);
    payload[random() % payload.size()] = static_cast<char>(random());
    const Trace trace = load(bytes.substr(0, blocks[0].end) +
                             store::frame_block(store::BlockKind::events, {}, payload) +
                             bytes.substr(blocks[1].end));
    ASSERT_FALSE(trace.zones_named("first").empty());
    refused += trace.count_of("damaged_block");
  }
  EXPECT_GT(refused, 0);
}

TEST_P(Damage, KindsFromALaterReleaseAreSkippedAndCounted) {
  const std::vector<std::string> expected = event_lines(load(bytes));
  std::string payload;
  append_varint(payload, 999);
  append_sized(payload, store::Compressor().compress("news", store::Effort::repeats));
  bytes.insert(blocks[0].end, store::frame_block(static_cast<store::BlockKind>(999), {}, "news") +
                                  store::frame_block(store::BlockKind::events, {}, payload));
  const Trace trace = load(bytes);
  EXPECT_EQ(event_lines(trace), expected);
  EXPECT_EQ(trace.count_of("unknown_block"), 1);
  EXPECT_EQ(trace.count_of("unknown_section"), 1);
}

INSTANTIATE_TEST_SUITE_P(Store, Damage, testing::Values(1, 2));

TEST(Store, AFileOfAnotherFormatIsNotSearchedForLiveBuffers) {
  const Scratch scratch;
  write_file(scratch / "t.json", std::string(8 << 20, ' '));
  const auto bytes_read = [] {
    std::string key;
    uint64_t count = 0;
    std::ifstream("/proc/self/io") >> key >> count;
    return count;
  };
  const uint64_t before = bytes_read();
  if (before == 0) GTEST_SKIP() << "the kernel does not count what is read";
  EXPECT_FALSE(
      store::open_live_buffers(File::open(scratch / "t.json", O_RDONLY), O_RDONLY).is_open());
  EXPECT_LT(bytes_read() - before, 1 << 20);
}

TEST(Store, ALaterVersionIsNamed) {
  std::string header = store::file_header().substr(0, 8) + std::string(bytes_of(uint32_t{7}));
  header += bytes_of(static_cast<uint32_t>(XXH3_64bits(header.data(), header.size())));
  const Scratch scratch;
  write_file(scratch / "t.skein", header);
  EXPECT_THAT([&] { load_trace(scratch / "t.skein"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("format version 7")));
}

}  // namespace
}  // namespace skein::test
