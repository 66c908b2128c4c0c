#include "base/packed_column.hpp"

#include <gtest/gtest.h>

#include <random>

namespace skein {
namespace {

TEST(PackedColumn, KeepsValuesOfEveryWidth) {
  std::mt19937_64 random(1);
  for (int width = 0; width <= 64; ++width) {
    const uint64_t mask = width == 0 ? 0 : UINT64_MAX >> (64 - width);
    std::vector<uint64_t> values(2 + random() % (most_packed - 1));
    const uint64_t least = random() & ~mask;
    for (uint64_t& value : values) value = least + (random() & mask);
    TextBuffer bytes;
    pack_column<uint64_t>(values, bytes, std::identity());
    EXPECT_LE(bytes.size(), 12 + values.size() * (width > widest_packed ? 64 : width) / 8);
    bytes += std::string(packed_slack, '\xff');

    ByteReader in(bytes.text());
    std::vector<uint64_t> read(values.size());
    unpack_column<uint64_t>(in, read, [](uint64_t& place, uint64_t value) { place = value; });
    EXPECT_EQ(read, values) << width;
    EXPECT_EQ(in.bytes_left(), packed_slack);
  }
}

}  // namespace
}  // namespace skein
