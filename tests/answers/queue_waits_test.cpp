// Where GPU work comes from, and what it waits for on other queues and ranks.
#include "answers/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

const std::string linked_names =
    "select a.name one, b.name other from links join gpu_ops a on a.id = from_id "
    "join gpu_ops b on b.id = to_id";

// Queue 2 waits for `produce`. Before it starts, queue 1 also finishes `bystander`.
void draw_a_wait(Simulation& trace) {
  trace.kernel(20 * us, 900 * us, "produce", trace.zone(0, 10 * us, "cudaLaunchKernel"));
  trace.kernel(900 * us, 902 * us, "bystander", trace.zone(20 * us, 30 * us, "cudaLaunchKernel"));
  trace.parcel().queue_waits.push_back({2, 1, 35 * us, 20 * us});
  trace.kernel(904 * us, 2000 * us, "consume", trace.zone(40 * us, 50 * us, "cudaLaunchKernel"), 2);
}

TEST(QueueWaits, TheCriticalPathFollowsTheWaitAndNotWhatEndedLast) {
  Simulation trace;
  draw_a_wait(trace);
  const nlohmann::json report = trace.report();
  EXPECT_THAT(
      fields_of(report["critical_path"], {"name", "time_ns"}),
      UnorderedElementsAre("consume|1096000", "(from queue to queue)|4000", "produce|880000",
                           "(from launch to start)|10000", "cudaLaunchKernel|10000"));
  EXPECT_THAT(fields_of(report["queue_waits"], {"name", "awaited", "count", "wait_ns"}),
              ElementsAre("consume|produce|1|850000"));
}

TEST(QueueWaits, AGpuThatWaitsForAnotherIsIdleForThat) {
  Simulation trace;
  trace.parcel().queues.push_back({3, 1, 2, "of another device"});
  for (Nanos start = 0; start < 100 * ms; start += 10 * ms) {
    const Nanos now = start / 100;
    trace.kernel(start + ms, start + 9 * ms, "stage1", trace.zone(now, now + us, "cuLaunchKernel"));
    trace.parcel().queue_waits.push_back({3, 1, now + 3 * us, us});
    trace.kernel(start + 9 * ms + us, start + 11 * ms, "stage2",
                 trace.zone(now + 4 * us, now + 5 * us, "cuLaunchKernel"), 3);
  }
  const nlohmann::json report = trace.report();
  EXPECT_THAT(fields_of(report["gpu_idle"], {"kind", "time_ns"}), Contains("other_gpu|72000000"));
  EXPECT_THAT(fields_of(report["diagnosis"], {"cause"}), Contains("other_gpu"));
}

TEST(QueueWaits, LinksOutliveExportsAndMerges) {
  Simulation trace;
  draw_a_wait(trace);
  const std::string path = trace.saved();
  for (const char* name : {"copy.skein", "copy.json", "copy.pftrace"}) {
    const std::string copy = trace.scratch / name;
    ASSERT_EQ(run({skein_path(), "export", path, "-o", copy}).status, 0);
    EXPECT_THAT(ask_skein({copy}, linked_names), ElementsAre("produce|consume")) << name;
    EXPECT_THAT(fields_of(report_json({copy})["queue_waits"], {"wait_ns"}), ElementsAre("850000"))
        << name;
  }
  Simulation other;
  other.info.host = "elsewhere";
  other.zone(0, 5, "idle");
  EXPECT_THAT(ask_skein({other.saved(), path}, linked_names), ElementsAre("produce|consume"));
}

TEST(QueueWaits, ACutLeavesNoLinkToWorkThatIsGone) {
  Simulation trace;
  draw_a_wait(trace);
  EXPECT_THAT(ask_skein({trace.saved(), "--to", "500us"}, "select count(*) from links"),
              ElementsAre("0"));
}

// One kernel from two lines, of which one launch in seven has its stack.
TEST(Launches, LinesGetTheirShareOfTimeAndNotOfLaunches) {
  Simulation trace;
  trace.parcel().frames = {{1, 0, 1, "heavy", "app.cpp", 10}, {2, 0, 2, "light", "app.cpp", 20}};
  trace.parcel().stacks = {{1, 1}, {2, 2}};
  for (int i = 0; i < 700; ++i) {
    const bool is_heavy = i % 10 == 0;
    trace.launch("scale", is_heavy ? 810 * us : 10 * us);
    if (i % 7 == 0 || i == 1) trace.parcel().gpu_ops.back().stack = StackId{is_heavy ? 1U : 2U};
  }
  EXPECT_THAT(fields_of(trace.report()["gpu_by_line"], {"name", "time_ns"}),
              ElementsAre("heavy (app.cpp:10)|56700000", "light (app.cpp:20)|6300000"));
}

TEST(Launches, ASlowStepOfAHostThatRunsAheadIsNoCause) {
  Simulation trace;
  for (int step = 0; step < 20; ++step) {
    trace.begin(trace.now, "ProfilerStep#" + std::to_string(step));
    trace.work("prepare", step % 8 == 7 ? 900 * us : 90 * us);
    trace.launch("sgemm", 20 * ms);
    trace.end(trace.now);
  }
  trace.wait();
  const nlohmann::json report = trace.report();
  EXPECT_EQ(report["steps"][0]["slow"], 2);
  EXPECT_THAT(report["diagnosis"], IsEmpty());
}

// Each pair of ranks has its own communicator, and the pairs make different numbers of calls.
TEST(QueueWaits, CollectivesAreMatchedWithinTheirCommunicators) {
  const Scratch scratch;
  Words job;
  for (int rank = 0; rank < 4; ++rank) {
    Sketch trace;
    trace.properties = {{"rank", std::to_string(rank)}};
    const std::array<Arg, 1> args = {{{"comm", std::string_view(rank < 2 ? "a" : "b")}}};
    for (Nanos start = 0; start < (rank < 2 ? 20 : 30) * ms; start += 10 * ms) {
      trace.kernel(start + (rank == 3 ? 8 * ms : 0), start + 9 * ms, "ncclKernel_AllReduce");
      trace.parcel().gpu_ops.back().args = args;
    }
    job.push_back(scratch / ("rank" + std::to_string(rank) + ".skein"));
    trace.save(job.back());
  }
  EXPECT_THAT(fields_of(report_json(job)["ranks"], {"rank", "collectives", "times_last"}),
              Contains("3|3|3"));
}

}  // namespace
}  // namespace skein::test
