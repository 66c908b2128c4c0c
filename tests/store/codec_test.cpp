// What goes into a block comes out of it.
#include <gmock/gmock.h>

#include <random>

#include "store/columns.hpp"
#include "store/event_block.hpp"
#include "store/framing.hpp"
#include "support/scratch.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

constexpr size_t block_header_size = 40;

auto stored_part(const Zone& z) {
  return std::tuple(z.id, z.start, z.duration, z.elided, z.site, z.args, z.depth, z.began_earlier,
                    z.continues, z.unfinished);
}

TEST(Codec, ZonesComeBackWhateverTheirIdsSitesAndTimes) {
  for (uint32_t seed = 0; seed < 50; ++seed) {
    std::mt19937_64 random(seed);
    const auto any_size = [&] { return static_cast<Nanos>(random() >> (24 + random() % 40)); };
    Parcel parcel;
    parcel.sites.resize(600);
    parcel.zone_args.resize(9);
    Nanos time = -any_size();
    EventId id = 1;
    std::vector<size_t> open;
    for (int i = 0; i < 500 || !open.empty(); ++i) {
      time += any_size();
      if (i >= 500 || random() % 8 < open.size()) {
        parcel.zones[open.back()].duration = time - parcel.zones[open.back()].start;
        open.pop_back();
        continue;
      }
      const auto rarely = [&] { return random() % 8 == 0; };
      id = rarely() ? random() >> 1 : id + 1;
      parcel.zones.push_back({id, time, 0, rarely() ? any_size() : 0, 0, 0,
                              static_cast<uint32_t>(random() % 600),
                              static_cast<uint32_t>(rarely() ? random() % 10 : 0),
                              static_cast<uint32_t>(open.size()), rarely(), rarely(), rarely()});
      open.push_back(parcel.zones.size() - 1);
    }
    parcel.runs = {{1, static_cast<uint32_t>(parcel.zones.size())}};

    Parcel decoded;
    store::BlockDecoder().decode(store::BlockEncoder().encode(parcel).substr(block_header_size),
                                 Feed::Detail::all, decoded);
    ASSERT_EQ(decoded.zones.size(), parcel.zones.size());
    for (size_t i = 0; i < parcel.zones.size(); ++i) {
      ASSERT_EQ(stored_part(decoded.zones[i]), stored_part(parcel.zones[i])) << "seed " << seed;
    }
  }
}

struct Earlier {
  int64_t first = 0;
  static auto fields(auto& e) { return std::tie(e.first); }
};

struct Later {
  int64_t first = 0;
  std::string added = "default";
  static auto fields(auto& e) { return std::tie(e.first, e.added); }
};

TEST(Codec, ColumnsCanBeAddedInEitherDirection) {
  Arena arena;
  std::vector<Earlier> earlier;
  store::decode_table(store::encode_table(std::vector<Later>{{-5, "new"}}), arena, earlier);
  EXPECT_EQ(earlier.at(0).first, -5);
  std::vector<Later> later;
  store::decode_table(store::encode_table(earlier), arena, later);
  EXPECT_EQ(later.at(0).first, -5);
  EXPECT_EQ(later.at(0).added, "default");
}

TEST(Codec, NumbersOfEveryWidthArePlainVarints) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 6400; ++i) {
    const uint64_t value = random() >> (i % 64);
    store::ColumnWriter column;
    column.small(value);
    std::string expected;
    append_varint(expected, value);
    ASSERT_EQ(column.bytes(), expected) << value;
    ASSERT_EQ(ByteReader(expected).varint(), value);
    expected.pop_back();
    ASSERT_THROW(ByteReader(expected).varint(), Malformed);
  }
}

TEST(Codec, ExportToSkeinKeepsEveryEvent) {
  for (uint32_t seed = 0; seed < 10; ++seed) {
    const Scratch scratch;
    random_sketch(seed).save(scratch / "a.skein");
    ASSERT_EQ(run({skein_path(), "export", scratch / "a.skein", "-o", scratch / "b.skein"}).status,
              0);
    const Trace original = load_trace(scratch / "a.skein");
    const Trace copy = load_trace(scratch / "b.skein");
    EXPECT_EQ(event_lines(copy), event_lines(original)) << "seed " << seed;
    EXPECT_EQ(copy.finding_lines(), original.finding_lines());
  }
}

}  // namespace
}  // namespace skein::test
