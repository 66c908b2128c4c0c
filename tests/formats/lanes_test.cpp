#include "formats/lanes.hpp"

#include <gtest/gtest.h>

namespace skein {
namespace {

TEST(Lanes, TakesTheLowestFreeLane) {
  Lanes lanes;
  EXPECT_EQ(lanes.place(0, 10), 0U);
  EXPECT_EQ(lanes.place(1, 4), 1U);
  EXPECT_EQ(lanes.place(2, 20), 2U);
  EXPECT_EQ(lanes.place(5, 5), 1U);
  EXPECT_EQ(lanes.place(10, 1), 0U);
}

TEST(Lanes, KeepsEmptyEventsApart) {
  Lanes lanes;
  EXPECT_EQ(lanes.place(7, 0), 0U);
  EXPECT_EQ(lanes.place(7, 0), 1U);
  EXPECT_EQ(lanes.place(8, 0), 0U);
}

TEST(Lanes, StopsGrowingAtTheLimit) {
  Lanes lanes;
  for (uint32_t lane = 0; lane < Lanes::limit; ++lane) ASSERT_EQ(lanes.place(0, 10), lane);
  EXPECT_EQ(lanes.place(9, 10), std::nullopt);
  EXPECT_EQ(lanes.place(10, 10), 0U);
}

TEST(RowIndex, FindsEntriesInMemoryAndOnDisk) {
  constexpr EventId count = 200'000;
  const auto start_of = [](EventId id) { return static_cast<Nanos>(id / 3); };
  RowIndex index;
  EXPECT_EQ(index.find(0, 1), std::nullopt);
  for (EventId id = 1; id <= count; ++id) index.add(start_of(id), id, id * 7);
  for (EventId id = 1; id <= count; id += 257) ASSERT_EQ(index.find(start_of(id), id), id * 7);
  EXPECT_EQ(index.find(start_of(count), count), count * 7);
  EXPECT_EQ(index.find(start_of(30), 33), std::nullopt);
}

}  // namespace
}  // namespace skein
