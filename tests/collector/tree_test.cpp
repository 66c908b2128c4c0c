// One trace for a whole tree of processes.
#include <gmock/gmock.h>

#include <csignal>

#include "base/text.hpp"
#include "support/scripted.hpp"

namespace skein::test {
namespace {

// As a program exits, LeakSanitizer searches it from a child of its own, which records nothing.
size_t process_count(const Trace& trace) {
  return std::ranges::count_if(trace.catalog.processes, [&](const Process& process) {
    return !is_sanitized() || process.name != "scripted" ||
           std::ranges::count(trace.catalog.threads, process.key, &Thread::process) > 0;
  });
}

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const Process& process_of(const Trace& trace, std::string_view zone_name) {
  return trace.catalog.processes.at(
      trace.catalog.threads.at(trace.zones_named(zone_name).at(0).thread).process);
}

const Process& parent_of(const Trace& trace, const Process& child) {
  for (const Process& process : trace.catalog.processes) {
    if (process.pid == child.parent_pid) return process;
  }
  throw std::runtime_error("the parent of " + child.command + " is not in the trace");
}

class Children : public testing::TestWithParam<std::string> {};

TEST_P(Children, EachEventComesOnceAndEachProcessWithItsParent) {
  const Trace trace = record(scripted({"begin open", "spin 10",
                                       GetParam() + " zones child 3, spin 100, end open, exit 4",
                                       "spin 1", "end open"}))
                          .trace;
  EXPECT_EQ(zone_counts(trace), (Counts{{"child", 3}, {"open", 1}, {"spin", 111}}));
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
  EXPECT_EQ(process_count(trace), 2);
  const Process& child = process_of(trace, "child");
  EXPECT_EQ(child.parent_pid, process_of(trace, "open").pid);
  EXPECT_THAT(child.command, HasSubstr("zones child 3"));
  EXPECT_EQ(child.ending, Ending::exited);
  EXPECT_EQ(child.status, 4);
}

INSTANTIATE_TEST_SUITE_P(Tree, Children,
                         testing::Values("fork", "_Fork", "clone", "vfork", "spawn"));

TEST(Tree, ExecEndsOneProgramAndBeginsAnother) {
  for (const char* pause : {"sleep 0", "sleep 300"}) {
    const Trace trace =
        record(scripted({"begin before", pause, "exec zones after 1, _exit 5"})).trace;
    ASSERT_THAT(outline(trace), ElementsAre("before...", "after"));
    EXPECT_LE(trace.zones[0].end(), trace.zones[1].start);
    EXPECT_EQ(process_of(trace, "before").ending, Ending::exec);
    EXPECT_EQ(process_of(trace, "before").pid, process_of(trace, "after").pid);
    EXPECT_EQ(process_of(trace, "after").status, 5);
    EXPECT_EQ(process_count(trace), 2);
  }
}

TEST(Tree, ShellWrappersAreListedAsParents) {
  const Trace trace =
      record({"sh", "-c",
              R"(sh -c '"$0" "zones inner 1"; true' "$0"; "$0" "zones outer 1"; exit 6)",
              program_path("scripted")})
          .trace;
  const Process& root = parent_of(trace, process_of(trace, "outer"));
  const Process& wrapper = parent_of(trace, process_of(trace, "inner"));
  EXPECT_EQ(root.status, 6);
  EXPECT_EQ(wrapper.parent_pid, root.pid);
  EXPECT_THAT(wrapper.command, testing::StartsWith("sh -c '\"$0\""));
  EXPECT_EQ(process_count(trace), 4);
}

TEST(Tree, BusyThreadsDoNotUpsetAHundredChildren) {
  const TallyFile tally;
  const Scratch scratch;
  const Outcome outcome =
      run(recording(scratch / "t.skein",
                    scripted({"background crowd 8 repeat 100000000 sleep 1",
                              "background tally " + tally.path() + " 8 50000",
                              "repeat 50 _Fork spin 10", "repeat 50 spawn spin 10", "_exit 0"})));
  EXPECT_EQ(outcome.status, 0);
  const questions::Report report = report_of(scratch / "t.skein");
  EXPECT_THAT(tally.disagreements(report), IsEmpty());
  EXPECT_THAT(report.processes.size(),
              testing::AllOf(testing::Ge(101), testing::Le(is_sanitized() ? 151 : 101)));
  EXPECT_THAT(report.zones,
              testing::Contains(testing::AllOf(testing::Field(&questions::TimeRow::name, "spin"),
                                               testing::Field(&questions::TimeRow::count, 1000))));
}

TEST(Tree, ClosingAllDescriptorsAndChangingFolderLosesNothing) {
  const Scratch scratch;
  run(Words{"env", "-C", scratch.path()} +
      recording("t.skein", scripted({"spin 1", "close-all", "chdir /", "spin 100000",
                                     "fork zones forked 1", "spawn zones spawned 1"})));
  EXPECT_EQ(zone_counts(load_trace(scratch / "t.skein")),
            (Counts{{"forked", 1}, {"spawned", 1}, {"spin", 100'001}}));
}

TEST(Tree, RecordWaitsForChildrenThatOutliveTheProgram) {
  const auto [outcome, trace] =
      record(scripted({"zones parent 1", "orphan sleep 900, zones orphan 1, _exit 8", "exit 2"}));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("waiting for the processes"));
  EXPECT_EQ(process_of(trace, "orphan").parent_pid, process_of(trace, "parent").pid);
  EXPECT_EQ(process_of(trace, "orphan").status, 8);
}

TEST(Tree, NoWaitLeavesThemRunning) {
  const Scratch scratch;
  Child child(recording(scratch / "t.skein",
                        scripted({"orphan say up, listen, spin 1000000, say unharmed", "spin 1"}),
                        {"--no-wait"}));
  ASSERT_TRUE(eventually([&] { return child.errors().find("Next:") != std::string::npos; }));
  EXPECT_EQ(child.wait().status, 0);
  child.await_output("unharmed");
  EXPECT_THAT(outline(load_trace(scratch / "t.skein")), ElementsAre("spin"));
}

TEST(Tree, AChildThatIsKilledHasUnfinishedZones) {
  const Trace trace = record(scripted({"fork in doomed die 9", "spin 1"})).trace;
  EXPECT_THAT(outline(trace), ElementsAre("doomed...", "spin"));
  EXPECT_LE(trace.zones[0].end(), trace.zones[1].start);
  // It is unknown before Linux 6.15.
  EXPECT_THAT(process_of(trace, "doomed").ending,
              testing::AnyOf(Ending::signaled, Ending::unknown));
}

class Python : public testing::TestWithParam<const char*> {};

TEST_P(Python, MultiprocessingWorkersAreFollowed) {
  REQUIRE_TOOL(on_path("python3"), "python3");
  if (is_sanitized()) GTEST_SKIP() << "python3 cannot load a sanitized libskein";
  const Scratch scratch;
  write_file(scratch / "job.py", R"(
import ctypes, multiprocessing, sys
skein = ctypes.CDLL(sys.argv[1])
skein.skein_zone_begin.restype = ctypes.c_uint64
class Site(ctypes.Structure):
    _fields_ = [("texts", ctypes.c_char_p * 4), ("line", ctypes.c_uint32), ("state", ctypes.c_uint64)]
def zone(name):
    skein.skein_zone_end(ctypes.c_uint64(skein.skein_zone_begin(ctypes.byref(Site((name,))))))
if __name__ == "__main__":
    zone(b"parent")
    with multiprocessing.get_context(sys.argv[2]).Pool(3) as pool:
        pool.map(zone, [b"task"] * 30)
)");
  const auto [outcome, trace] =
      record({"python3", scratch / "job.py", in_build("lib/libskein.so"), GetParam()});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(zone_counts(trace), (Counts{{"parent", 1}, {"task", 30}}));
  EXPECT_THAT(parent_of(trace, process_of(trace, "task")).command, HasSubstr("python"));
}

INSTANTIATE_TEST_SUITE_P(Tree, Python, testing::Values("fork", "spawn", "forkserver"));

const Words in_container = {"unshare", "--user", "--map-root-user",
                            "--pid",   "--fork", "--mount-proc"};

#define REQUIRE_CONTAINER() \
  REQUIRE_TOOL(run(in_container + Words{"true"}).status == 0, "permission to make namespaces")

TEST(Container, AProcessInASandboxIsSeenToEnd) {
  REQUIRE_CONTAINER();
  const std::string inner = shell_command(in_container + scripted({"in last _exit 0"}));
  const Trace trace = record({"sh", "-c", inner + "; sleep 2"}).trace;
  EXPECT_EQ(process_of(trace, "last").ending, Ending::unknown);
  EXPECT_LT(trace.zones_named("last").at(0).end(), trace.catalog.info.end - 1'000'000'000);
}

TEST(Container, RecordAsProcessOneReapsOrphansAndEndsLikeTheProgram) {
  REQUIRE_CONTAINER();
  const Scratch scratch;
  const Outcome outcome = run(
      in_container + recording(scratch / "t.skein",
                               scripted({"orphan sleep 50, zones orphan 1", "in last die 15"})));
  EXPECT_EQ(outcome.status, 128 + SIGTERM);
  const Trace trace = load_trace(scratch / "t.skein");
  EXPECT_EQ(zone_counts(trace), (Counts{{"last", 1}, {"orphan", 1}}));
  EXPECT_EQ(process_of(trace, "last").parent_pid, 1);
}

TEST(Container, AProgramAsProcessOneFinishesItsOwnTrace) {
  REQUIRE_CONTAINER();
  const Scratch scratch;
  run(in_container + Words{"env", "SKEIN_OUTPUT=" + scratch / "t.skein"} + scripted({"spin 3"}));
  const Trace trace = load_trace(scratch / "t.skein");
  EXPECT_EQ(trace.catalog.info.state, TraceState::closed);
  EXPECT_EQ(process_of(trace, "spin").pid, 1);
}

TEST(Container, AProgramInAnotherPidNamespaceIsNotTakenForDead) {
  REQUIRE_CONTAINER();
  const Trace trace = record(in_container + scripted({"in outer sleep 450, spin 1"})).trace;
  EXPECT_THAT(outline(trace), ElementsAre("outer", "  spin"));
}

}  // namespace
}  // namespace skein::test
