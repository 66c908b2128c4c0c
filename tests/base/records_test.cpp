#include "base/records.hpp"

#include <gtest/gtest.h>

#include <random>

namespace skein {
namespace {

TEST(Spool, GivesBackWhatLiesOnDiskInMemoryOrAcrossBoth) {
  Spool spool(10);
  std::string expected;
  for (const std::string_view piece : {"first", "", "a longer piece", "last"}) {
    spool.append(piece);
    expected += piece;
  }
  for (const auto& [offset, piece] : {std::pair<size_t, std::string>(0, "FIRST"), {19, "LAST"}}) {
    spool.overwrite(offset, piece);
    expected.replace(offset, piece.size(), piece);
  }
  ASSERT_EQ(spool.size(), expected.size());
  for (size_t from = 0; from <= expected.size(); ++from) {
    for (size_t size = 0; from + size <= expected.size(); ++size)
      ASSERT_EQ(spool.read(from, size), expected.substr(from, size));
  }
}

TEST(Records, ListsThatShareATinyCacheAgreeWithVectors) {
  struct Record {
    uint64_t key;
    uint64_t value;
  };
  const auto shelf = std::make_shared<Records<Record>::Shelf>(2);
  std::array lists = {Records<Record>(shelf), Records<Record>(shelf)};
  std::array<std::vector<Record>, 2> vectors;
  std::mt19937 random(1);
  for (uint64_t round = 0; round < 200'000; ++round) {
    Records<Record>& list = lists.at(round % 2);
    std::vector<Record>& expected = vectors.at(round % 2);
    // One key fills several pages.
    const Record record = {round < 5000 ? 1 : round / 7, round};
    if (round % 101 == 0) {
      const uint64_t key = random() % (record.key + 2);
      const auto is_before = [&](const Record& other) { return other.key < key; };
      const size_t place = list.partition_point(is_before);
      ASSERT_EQ(place, std::ranges::partition_point(expected, is_before) - expected.begin());
      if (place < expected.size()) list.to_change(place).value = expected[place].value = random();
    }
    list.add(record);
    expected.push_back(record);
  }
  for (size_t i = 0; i < lists.size(); ++i) {
    ASSERT_EQ(lists[i].size(), vectors[i].size());
    for (size_t place = 0; place < vectors[i].size(); ++place)
      ASSERT_EQ(lists[i][place].value, vectors[i][place].value);
  }
}

}  // namespace
}  // namespace skein
