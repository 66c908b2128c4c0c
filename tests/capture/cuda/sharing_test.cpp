// A program's own profiler sees under Skein just what it sees alone.
#include "capture/cuda/setup.hpp"

namespace skein::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::StartsWith;

Trace record_beside_profiler(const Words& command) {
  const Outcome alone = run(command);
  EXPECT_THAT(alone.out, HasSubstr("10 x profiled")) << alone.err;
  auto [outcome, trace] = record(command);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, alone.out);
  return std::move(trace);
}

class CudaProfiler : public testing::TestWithParam<const char*> {};

TEST_P(CudaProfiler, WinsAndLeavesAGapWithAFinding) {
  const Trace trace = record_beside_profiler(host(GetParam()));
  EXPECT_EQ(kernels_of(trace), (Counts{{"before", 5}, {"between", 5}, {"after", 5}}));
  EXPECT_EQ(trace.count_of("gpu_left_to_profiler"), 2);
  EXPECT_THAT(trace.finding_lines(), Each(StartsWith("gpu_left_to_profiler")));
  const std::vector<Gap> gaps = unwatched_stretches(trace);
  ASSERT_EQ(gaps.size(), 2);
  const std::vector<GpuOp> ops = operations_by_start(trace);
  for (size_t i = 0; i < 2; ++i) {
    const Gap& gap = gaps[i];
    EXPECT_GE(gap.start, ops.at(5 * i + 4).end());
    // The gap errs on the long side, so the first kernel after it may still lie inside.
    EXPECT_LE(gap.start + gap.duration, ops.at(5 * i + 6).start);
  }
  // Skein's own clock is back.
  for (const GpuOp& op : ops) {
    EXPECT_GE(op.start, op.launch.start);
    EXPECT_LE(op.end(), op.launch.start + op.launch.duration);
  }
}

INSTANTIATE_TEST_SUITE_P(Of, CudaProfiler,
                         testing::Values("new_kineto", "old_kineto", "kineto_with_teardown",
                                         "second_interface"));

TEST(Cuda, SharesACuptiThatAllowsIt) {
  const Trace trace = record_beside_profiler(host("second_interface", "13.3"));
  EXPECT_EQ(kernels_of(trace),
            (Counts{{"before", 5}, {"profiled", 20}, {"between", 5}, {"after", 5}}));
  EXPECT_EQ(trace.count_of("gpu_left_to_profiler"), 0);
}

}  // namespace
}  // namespace skein::test
