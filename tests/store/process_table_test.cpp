// News of one process's end, from the collector's thread and from the sampler's.
#include "store/live/process_table.hpp"

#include <gtest/gtest.h>

namespace skein::store {
namespace {

constexpr int64_t pid = 7;

// The collector's thread last saw it alive at 800, and found it gone at 1000.
Nanos end_when_the_sampler_says(Nanos last_seen, std::optional<Nanos> ended) {
  ProcessTable table;
  table.observe(Process{.pid = pid, .name = "sleep", .start = 100, .end = 100});
  table.note_gone(pid, std::nullopt, 800, 1000);
  table.note_seen(pid, last_seen, ended);
  Parcel parcel;
  table.state_changed(parcel);
  return parcel.processes.at(0).end;
}

TEST(ProcessTable, AProcessEndsWhenEitherThreadFirstNoticedIt) {
  EXPECT_EQ(end_when_the_sampler_says(950, 990), 990);
  EXPECT_EQ(end_when_the_sampler_says(950, 1020), 1000);
}

TEST(ProcessTable, AnEndThatNobodySawIsTheLastSignOfLife) {
  EXPECT_EQ(end_when_the_sampler_says(950, std::nullopt), 950);
  EXPECT_EQ(end_when_the_sampler_says(700, std::nullopt), 800);
}

TEST(ProcessTable, TheEndOfALaterProcessWithItsPidIsNotItsOwn) {
  EXPECT_EQ(end_when_the_sampler_says(2000, 2010), 800);
}

}  // namespace
}  // namespace skein::store
