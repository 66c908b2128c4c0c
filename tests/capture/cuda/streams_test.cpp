// What the CUDA source tells of why work waited, and of where it came from.
#include <filesystem>

#include "capture/cuda/setup.hpp"
#include "model/values.hpp"

namespace skein::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class CudaQuestions : public testing::Test {
 protected:
  void record_scenario(const char* scenario, const char* release = "", const Words& before = {}) {
    const Outcome outcome = run(Words{skein_path(), "record", "--no-sample", "-o", path_, "--"} +
                                before + host(scenario, release));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  // Without the heading and any quotes.
  [[nodiscard]] std::string rows(const std::string& query) const {
    std::string text = run({skein_path(), "sql", "--csv", path_, "-q", query}).out;
    std::erase(text, '"');
    return text.substr(text.find('\n') + 1);
  }

  [[nodiscard]] std::string report(const Words& options = {}) const {
    return run(Words{skein_path(), "report", path_} + options).out;
  }

  [[nodiscard]] Trace trace() const { return load_trace(path_); }

 private:
  Scratch scratch_;
  std::string path_ = scratch_ / "trace.skein";
};

TEST_F(CudaQuestions, AWaitLinksTheWorkBeforeItsEventToTheWorkAfterIt) {
  record_scenario("waits");
  EXPECT_EQ(rows("SELECT a.queue, a.name, b.queue, b.name FROM gpu_ops b "
                 "JOIN gpu_ops a ON a.id = b.awaited_id ORDER BY b.start_ns"),
            "stream 21 (loader),produce,stream 22,consume\n"
            "stream 22,go_on,stream 13,on_the_threads_own\n");
  EXPECT_EQ(rows("SELECT count(*) FROM links"), "2\n");
}

TEST_F(CudaQuestions, WaitsThatFailOrOnlyShapeAGraphLinkNothing) {
  record_scenario("false_waits");
  EXPECT_EQ(rows("SELECT count(*) FROM links"), "0\n");
  EXPECT_THAT(trace().finding_lines(), ElementsAre(StartsWith("stream_wait_unknown")));
}

TEST_F(CudaQuestions, ANodeIsChargedToTheZoneThatCapturedIt) {
  record_scenario("graphs");
  EXPECT_EQ(rows("SELECT g.name, launch.name, around.name, count(*), count(g.stack_id) "
                 "FROM gpu_ops g JOIN zones launch ON launch.id = g.launch_id "
                 "LEFT JOIN zones call ON call.id = g.capture_id "
                 "LEFT JOIN zones around ON around.id = call.parent_id GROUP BY 1 ORDER BY 1"),
            "added_by_hand,cudaGraphLaunch,,3,3\n"
            "gemm,cudaGraphLaunch,feed forward,3,3\n"
            "softmax,cudaGraphLaunch,attention,3,3\n");
  EXPECT_THAT(report({"--section", "by-zone"}), AllOf(testing::ContainsRegex("attention +15"),
                                                      testing::ContainsRegex("feed forward +15"),
                                                      testing::ContainsRegex("step +15")));
}

TEST_F(CudaQuestions, ALaunchHasItsCallStack) {
  record_scenario("everything");
  EXPECT_EQ(rows("SELECT count(*) FROM gpu_ops g JOIN stacks s USING (stack_id) "
                 "WHERE g.name LIKE '%axpy%' AND s.function LIKE '%everything%'"),
            "1\n");
}

TEST_F(CudaQuestions, OfManyLaunchesFewHaveStacksAndNotJustTheFirstOfAFrame) {
  record_scenario("many_launches");
  const Trace recorded = trace();
  const std::vector<GpuOp> ops = operations_by_start(recorded);
  ASSERT_EQ(ops.size(), 80'000U);
  size_t with_stack = 0;
  size_t first_of_frame = 0;
  for (size_t i = ops.size() / 2; i < ops.size(); ++i) {
    with_stack += ops[i].stack != StackId{} ? 1 : 0;
    first_of_frame += ops[i].stack != StackId{} && i % 400 == 0 ? 1 : 0;
  }
  EXPECT_LT(with_stack, 20'000U);
  EXPECT_LT(first_of_frame, 60U);
  EXPECT_THAT(report({"--section", "by-line"}), HasSubstr("estimates"));
}

TEST_F(CudaQuestions, FailedCallsAreListedOnceWithTheirErrors) {
  record_scenario("failures");
  EXPECT_THAT(zone_lines(trace()), Contains("cuda_runtime:cudaEventQuery"));
  const std::string text = report();
  EXPECT_THAT(text,
              testing::ContainsRegex("cudaMalloc +cudaErrorMemoryAllocation +2 .* load weights"));
  EXPECT_THAT(text, testing::ContainsRegex("cuCtxSynchronize +CUDA_ERROR_ILLEGAL_ADDRESS +1 "));
  EXPECT_THAT(text, testing::Not(HasSubstr("CUDA_ERROR_OUT_OF_MEMORY")));
}

TEST_F(CudaQuestions, ALaunchThatLoadsCodeSaysSo) {
  record_scenario("first_launch");
  EXPECT_THAT(zone_lines(trace()),
              ElementsAre("cuda_runtime:cudaLaunchKernel loaded code bytes=4096"));
}

TEST_F(CudaQuestions, NcclsKernelsHaveTheirSizesRanksAndCommunicators) {
  REQUIRE_TOOL(std::filesystem::exists(program_path("nvtx_payloads")), "the NVTX of CUDA 13");
  record_scenario("collectives");
  const Trace recorded = trace();
  Words lines;
  for (const GpuOp& op : operations_by_start(recorded)) {
    lines.push_back(text_of(op.args, "Collective name") + " " + std::to_string(op.bytes) + " " +
                    text_of(op.args, "Group size") + " " + text_of(op.args, "comm"));
  }
  const std::string a = " 4 000000000000000a";
  const std::string b = " 2 000000000000000b";
  EXPECT_THAT(lines,
              ElementsAre("ncclAllReduce 1000" + a, " 0  ", "ncclAllGather 4000" + a,
                          "ncclSendRecv 300" + b, "ncclAllReduce 64" + b, "ncclAllReduce 64" + b,
                          " 0  ", "ncclAllGather 0  000000000000000c", "ncclAllReduce 8" + a));
  EXPECT_THAT(
      zone_lines(recorded),
      AllOf(Contains("nvtx:NCCL:ncclCommInitRank NCCL communicator ID=10 No. of ranks=4 Rank=0"),
            Contains(HasSubstr("[bytes]=1000 Reduction operation=Sum"))));
  EXPECT_THAT(recorded.finding_lines(), IsEmpty());
}

TEST_F(CudaQuestions, APoolHasCountersForWhatItHoldsAndUses) {
  record_scenario("pools");
  const std::string pool = "NVIDIA H100 (GPU-1a000000): pool 1 ";
  const auto levels_of = [&](const std::string& name) {
    return rows("SELECT CAST(value AS INT) FROM counters WHERE name = '" + pool + name +
                "' ORDER BY time_ns");
  };
  EXPECT_EQ(levels_of("reserved bytes"), "1024\n1024\n512\n");
  EXPECT_EQ(levels_of("used bytes"), "100\n300\n300\n");
}

TEST_F(CudaQuestions, FaultsOnUnifiedMemoryAreACause) {
  record_scenario("unified_memory");
  const Trace recorded = trace();
  EXPECT_THAT(operation_lines(recorded),
              ElementsAre(HasSubstr("'touch'"),
                          "copy 'Unified Memory HtoD' 65536 address=4096 cause=fault"));
  EXPECT_THAT(recorded.finding_lines(), IsEmpty());
  EXPECT_THAT(report(), HasSubstr("Kernels wait for pages of unified memory for 250 ms"));

  EXPECT_THAT(record(host("unified_memory"), {"--paused"}).trace.events.gpu_ranges,
              testing::SizeIs(1));

  record_scenario("unified_memory", "no_paging");
  EXPECT_EQ(trace().count_of("gpu_work_unseen"), 1);
}

TEST_F(CudaQuestions, AClockThatHeatHoldsDownIsACause) {
  record_scenario("hot", "", {"env", "LD_LIBRARY_PATH=" + in_build("tests/lib/nvml")});
  EXPECT_EQ(rows("SELECT substr(name, 29), CAST(min(value) AS INT), CAST(max(value) AS INT) "
                 "FROM counters WHERE name LIKE 'NVIDIA H100%' GROUP BY 1 ORDER BY 1"),
            "SM clock (MHz),990,1980\nclock lost to heat (%),0,50\n"
            "clock lost to the power limit (%),0,0\nmemory clock (MHz),2619,2619\n"
            "temperature (C),91,91\nused bytes,4096,4096\n");
  EXPECT_THAT(report(), HasSubstr("Heat holds the GPU's clock down"));
}

}  // namespace
}  // namespace skein::test
