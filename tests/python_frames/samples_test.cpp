// Python's frames in the stacks of running threads.
#include <iterator>
#include <sstream>

#include "python_frames/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

const std::string samples = "samples where count > 0";

TEST_P(EachPython, PlantedSharesAreWithinThreePointsAtTheRightLines) {
  const auto line = [](const std::string& function, std::string_view text) {
    return HasSubstr(at(function, "planted.py", text) + " < ");
  };
  for (const bool has_perf_events : {true, false}) {
    SCOPED_TRACE(has_perf_events ? "with perf events" : "without perf events");
    record({"planted.py"}, has_perf_events);
    std::istringstream printed(outcome.out);
    const std::vector<double> truth(std::istream_iterator<double>(printed), {});
    ASSERT_EQ(truth.size(), 5);
    if (is_sanitized()) continue;  // the collector is then too slow to be on time
    const double three_points =
        0.03 * report_json({path})["process_tree"][0]["wall_ns"].get<double>();
    const Counts running = stacks("period_ns", samples);
    EXPECT_NEAR(sum_of(running, line("Model.crunch", "i * i")), truth[0], three_points);
    EXPECT_NEAR(sum_of(running, line("pack", "zlib.compress")), truth[1], three_points);
    EXPECT_NEAR(sum_of(running, line("größe", "sorted(")), truth[2], three_points);
    EXPECT_NEAR(
        sum_of(stacks("dur_ns", "cpu_waits where reason = 'sleep'"), line("nap", "sleep(0.3)")),
        truth[3], three_points);
    EXPECT_NEAR(
        sum_of(stacks("dur_ns", "cpu_waits where reason = 'pipe'"), line("listen", "stdout.read")),
        truth[4], three_points);
    EXPECT_THAT(fields_of(report_json({path})["lines"], {"function"}), Contains("pack"));
    // Wherever Python runs, the interpreter's own frames are left out.
    EXPECT_EQ(sum_of(running, AllOf(HasSubstr("<module>:"), ContainsRegex(R"(\[(lib)?python)"))),
              0);
  }
}

TEST_P(EachPython, HardlyAnyStackIsImpossibleThoughItCallsAtFullSpeed) {
  const auto line = [](const std::string& function, std::string_view text) {
    return at(function, "busy_calls.py", text);
  };
  const std::string in_main = " < <module>:[0-9]+$";
  const std::string possible =
      "^(\\[[^ ]*\\] < |\\([a-z ]*\\) < )*("
      "(leaf_of_first:[0-9]+ < " +
      line("first", "return leaf_of_first") + "|first:[0-9]+) < " + line("main", "first(i)") +
      "|(leaf_of_second:[0-9]+ < " + line("second", "return leaf_of_second") +
      "|second:[0-9]+) < " + line("main", "second(i)") + "|Thing.__init__:[0-9]+ < " +
      line("main", "Thing(i)") + "|Thing.twice:[0-9]+ < " + line("main", "thing.twice") +
      "|Thing.__getitem__:[0-9]+ < " + line("main", "thing[j]") + "|numbers:[0-9]+ < " +
      line("main", "in numbers()") + "|main:[0-9]+)" + in_main;
  const Matcher<const std::string&> is_possible = ContainsRegex(possible);
  for (const bool has_perf_events : {true, false}) {
    record({"busy_calls.py"}, has_perf_events, {"--sample"});
    Counts all = stacks("count", samples);
    std::erase_if(all, [](const auto& each) {
      // Python's start has a main() too.
      return each.first.find("_find_and_load") != std::string::npos ||
             !testing::Value(
                 each.first,
                 ContainsRegex("(^| )(leaf_of_[a-z]*|first|second|Thing[.a-z_]*|numbers|main):"));
    });
    EXPECT_LT(sum_of(all, Not(is_possible)), 0.01 * sum_of(all)) << PrintToString(all);
    EXPECT_GT(sum_of(all, HasSubstr(" < main:")), 0);
  }
}

TEST_P(EachPython, NativeFramesLieBetweenTheRightLines) {
  record({"native.py"}, true, {"--sample"});
  const Counts running = stacks("count", samples);
  const auto in_loop = HasSubstr("take_turns:");
  const auto packs = HasSubstr("[libbz2");
  const auto asks = HasSubstr("[libsqlite3");
  const double right =
      sum_of(running, AllOf(packs, HasSubstr(at("take_turns", "native.py", "BZ2Compressor")))) +
      sum_of(running, AllOf(asks, HasSubstr(at("take_turns", "native.py", "execute"))));
  EXPECT_GT(right, 0);
  // A busy machine may leave only some dozens of such samples.
  const double all = sum_of(running, AllOf(in_loop, AnyOf(packs, asks)));
  EXPECT_LE(all - right, 4 + 0.05 * all) << PrintToString(running);

  EXPECT_THAT(stacks("dur_ns", "cpu_waits where reason = 'sleep'"),
              Contains(testing::Key(
                  ContainsRegex(R"(^\[libc.so.6\] < )" + at("compare", "native.py", "sleep(") +
                                R"( < .*\[libffi.* < \[libc.so.6\] < \[libffi.* < )" +
                                at("sort", "native.py", "libc.qsort") + " < <module>:[0-9]+$"))));
}

TEST_P(EachPython, CollectionsOfGarbageAreAFrame) {
  for (const bool has_perf_events : {true, false}) {
    record({"scenes.py", "garbage"}, has_perf_events);
    const Counts running = stacks("period_ns", samples);
    const std::string line = at("garbage", "scenes.py", "gc.collect");
    EXPECT_GT(sum_of(running, StartsWith("(garbage collection) < " + line)),
              0.8 * sum_of(running, HasSubstr(line)));
  }
}

TEST_P(EachPython, WhatOtherThreadsDoWhileAFinalizerWaitsIsNoCollection) {
  record({"scenes.py", "finalizer"});
  const Counts running = stacks("period_ns", samples);
  EXPECT_LT(sum_of(running, StartsWith("(garbage collection) < spin:")),
            0.1 * sum_of(running, HasSubstr("spin:")));
}

// Going to sleep and waking take a few hundredths of the CPU time.
TEST_P(EachPython, PlantedSharesOfCpuTimeDoNotGoToALineThatSleeps) {
  for (const bool has_perf_events : {true, false}) {
    record({"scenes.py", "naps"}, has_perf_events);
    if (is_sanitized()) continue;
    const Counts running = stacks("period_ns", "samples");
    EXPECT_LT(sum_of(running, HasSubstr("doze:")), 0.2 * sum_of(running)) << has_perf_events;
  }
}

TEST_P(EachPython, WorkersAreFollowedHoweverTheyAreStarted) {
  for (const bool has_perf_events : {true, false}) {
    record({"scenes.py", "workers"}, has_perf_events);
    EXPECT_THAT(ask("select count(distinct process) from samples join stacks using (stack_id) "
                    "where function = 'hog'"),
                ElementsAre("2"));
  }
}

TEST_P(EachPython, ARunningProcessCanBeAttachedTo) {
  const std::string scope = run({"cat", "/proc/sys/kernel/yama/ptrace_scope"}).out;
  REQUIRE_TOOL(scope.empty() || scope == "0\n", "kernel.yama.ptrace_scope of 0");
  const Child program(as_ordinary_user(true) + command_for({"scenes.py", "forever"}));
  program.await_output("ready");
  for (const bool has_perf_events : {true, false}) {
    outcome = run(as_ordinary_user(has_perf_events) + Words{skein_path(), "record", "-o", path,
                                                            "--pid", std::to_string(program.pid()),
                                                            "--duration", "700ms"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(
        stacks("count", samples),
        Contains(testing::Key(HasSubstr(at("hog", "scenes.py", "sum(range") + " < forever:"))));
    EXPECT_THAT(stacks("dur_ns", "cpu_waits where reason = 'sleep'"),
                Contains(testing::Key(HasSubstr("Thread.run:"))));
  }
}

TEST(Python, AnUnknownVersionGivesNativeFramesAndAFinding) {
  const Scratch scratch;
  const std::string path = scratch / "trace.skein";
  ASSERT_EQ(run(recording(path, {program_path("future_python")})).status, 0);
  EXPECT_THAT(run({skein_path(), "report", path}).out,
              AllOf(HasSubstr("unknown_python"), HasSubstr("3.99")));
  EXPECT_THAT(ask_skein({path}, "select function from stacks where language is null"),
              Contains("main"));
}

}  // namespace
}  // namespace skein::test
