#include "base/proc_files.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

namespace skein {
namespace {

using enum ProcStat::Field;

TEST(ProcStat, AgreesWithTheKernelsOtherWords) {
  const ProcStat stat = ProcStat::of_process(getpid());
  EXPECT_EQ(stat.name() + "\n", proc_file(getpid(), "comm"));
  EXPECT_EQ(stat.number(parent), getppid());
  EXPECT_EQ(stat.number(wait_status), 0);  // the last field, before the end of the line
}

TEST(ProcStat, ANameMayLookLikeFields) {
  const ProcStat stat("7 (a) Z 1 (\n) S 5 6\n");
  EXPECT_EQ(stat.name(), "a) Z 1 (\n");
  EXPECT_EQ(stat.state(), 'S');
  EXPECT_EQ(stat.number(parent), 5);
  EXPECT_EQ(stat.number(start_ticks), std::nullopt);
}

TEST(ProcStat, AProcessThatIsGoneHasNothing) {
  const ProcStat stat = ProcStat::of_process(INT32_MAX);
  EXPECT_EQ(stat.name(), "");
  EXPECT_EQ(stat.state(), 0);
  EXPECT_EQ(stat.number(parent), std::nullopt);
}

}  // namespace
}  // namespace skein
