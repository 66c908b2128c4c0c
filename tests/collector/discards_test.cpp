#include "collector/discards.hpp"

#include <gtest/gtest.h>

namespace skein::collector {
namespace {

Parcel run_of(Key thread, const std::vector<Zone>& zones) {
  Parcel parcel;
  parcel.threads.push_back({thread});
  parcel.runs.push_back({thread, static_cast<uint32_t>(zones.size())});
  parcel.zones = zones;
  return parcel;
}

uint64_t lost_in(const Discards& discards) {
  uint64_t events = 0;
  for (const Gap& gap : discards.account().gaps) events += gap.events;
  return events;
}

constexpr Zone opens = {.id = 7, .start = 10, .duration = 5, .continues = true};
constexpr Zone closes = {.id = 7, .start = 10, .duration = 50, .began_earlier = true};

TEST(Discards, CountsAZoneThatOnlyOtherThreadsWereStoredDuring) {
  Discards discards;
  discards.add(run_of(1, {opens}));
  EXPECT_EQ(lost_in(discards), 0);
  discards.note_stored(run_of(2, {{.id = 99}}));
  discards.add(run_of(1, {closes}));
  EXPECT_EQ(lost_in(discards), 1);
}

TEST(Discards, DoesNotCountAZoneThatWasStoredWhileOpen) {
  Discards discards;
  discards.add(run_of(1, {opens}));
  discards.note_stored(run_of(1, {opens}));
  discards.add(run_of(1, {closes}));
  EXPECT_EQ(lost_in(discards), 0);
}

}  // namespace
}  // namespace skein::collector
