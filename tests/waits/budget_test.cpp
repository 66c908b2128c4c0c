// Each cause on the host, beside what looks like it and is none.
#include "model/vocabulary.hpp"
#include "waits/threads.hpp"

namespace skein::test {
namespace {

using namespace testing;
using enum WaitReason;

// A thread that works through each round's first part, and waits through the rest.
void work_and_wait(Threads& trace, int rounds, Nanos work, Nanos wait, WaitReason reason,
                   const std::string& where, std::string_view object = "") {
  for (Nanos start = 0; start < rounds * (work + wait); start += work + wait) {
    trace.runs_evenly(10, start, start + work, "main");
    trace.waits(10, start + work, start + work + wait, reason, where, object);
  }
}

void add_idle_helpers(Threads& trace, Nanos end) {
  trace.waits(20, 0, end, condition, "watch");
  for (Nanos start = 0; start + 37 <= end; start += 37)
    trace.waits(21, start, start + 37, sleep, "beat");
}

TEST(Budget, ItsPartsAddUpAndIdleHelpersAreNoneOfThem) {
  Threads trace;
  work_and_wait(trace, 10, 40, 60, disk, "main;save", "/log");
  add_idle_helpers(trace, 1000);
  const nlohmann::json report = trace.report();
  Nanos sum = 0;
  for (const auto& part : report["budget"]["parts"]) sum += part["time_ns"].get<Nanos>();
  EXPECT_EQ(sum, report["trace"]["duration_ns"]);
  EXPECT_EQ(sum, report["budget"]["time_ns"]);
  EXPECT_THAT(fields_of(report["budget"]["parts"], {"function"}),
              Each(Not(AnyOf("watch", "beat"))));
  EXPECT_THAT(trace.causes(), ElementsAre("disk|save|600"));
  EXPECT_THAT(fields_of(report["diagnosis"], {"file", "line", "subject"}),
              ElementsAre("a.cpp|7|/log"));
}

TEST(Budget, TheDiagnosisDoesNotDependOnTheSizeOfTheTrace) {
  for (const int rounds : {20, 2000}) {
    Threads trace;
    work_and_wait(trace, rounds, 10, 30, condition, "main;take");
    for (Nanos start = 0; start < rounds * 40; start += 40)
      trace.waits(11, start, start + 40, network, "feed;download", "10.0.0.7:80");
    add_idle_helpers(trace, Nanos{rounds} * 40);
    EXPECT_THAT(trace.causes(rounds),
                ElementsAre("input_starvation|download|" + std::to_string(rounds * 30)));
  }
}

constexpr std::string_view in_mpi = "main;ompi_request_wait@libmpi.so";

const std::string unknown_code = std::string(unsampled_function) + "@libc.so";

// The second rank only waits in MPI.
void add_waiting_rank(Threads& trace) {
  trace.has_sibling(20, 1000);
  trace.runs(20, 0, 1000, in_mpi);
}

TEST(Budget, ARankThatWorksWhileTheOthersWaitIsTheStraggler) {
  Threads trace;
  add_waiting_rank(trace);
  trace.runs(10, 0, 600, "main;solve");
  trace.runs(10, 600, 1000, in_mpi);
  EXPECT_THAT(trace.causes(), Contains("straggler|solve|600"));
}

TEST(Budget, AFewSamplesOutsideMpiMakeNoStraggler) {
  Threads trace;
  add_waiting_rank(trace);
  trace.runs(10, 0, 15, "main;solve");
  trace.runs(10, 15, 1000, in_mpi);
  EXPECT_THAT(fields_of(trace.report()["budget"]["parts"], {"kind"}), Each(Ne("straggler")));
}

TEST(Budget, OneSampleAfterALongWaitForAProcessorMakesNoStraggler) {
  Threads trace;
  add_waiting_rank(trace);
  trace.waits(10, 0, 600, preempted, "main");
  trace.runs(10, 600, 601, "main;solve");
  trace.runs(10, 601, 1000, in_mpi);
  EXPECT_THAT(trace.causes(), Each(Not(StartsWith("straggler"))));
}

TEST(Budget, ARankWhoseCodeIsUnknownIsAwaitedOnlyIfNoOtherIsOutsideMpi) {
  for (const bool has_worker : {false, true}) {
    Threads trace;
    trace.runs(10, 0, 1000, in_mpi);
    add_waiting_rank(trace);
    trace.has_sibling(21, 1000);
    trace.runs(21, 0, 400, in_mpi);
    trace.runs(21, 400, 1000, unknown_code);
    trace.has_sibling(22, 1000);
    trace.runs(22, 0, 400, in_mpi);
    trace.runs(22, 400, 1000, has_worker ? "main;solve" : in_mpi);
    EXPECT_THAT(fields_of(trace.report()["budget"]["parts"], {"kind"}),
                ElementsAre(has_worker ? "straggler" : "unsampled", "messages"));
  }
}

TEST(Budget, CodeWithNoNameIsNotToldAsAllOfItsProgram) {
  for (const bool has_named_part : {false, true}) {
    Threads trace;
    trace.runs(10, 0, 600, "memcpy@libc.so");
    if (has_named_part) trace.runs(10, 600, 1000, "main;solve");
    EXPECT_THAT(
        run({skein_path(), "report", trace.saved()}).out,
        HasSubstr(has_named_part ? "computing in the rest of sketch" : "computing in sketch"));
  }
}

TEST(Budget, TheKernelIsNotBlamedForSamplesThatWereThinned) {
  for (const uint64_t thinned : {3, 600}) {
    Threads trace;
    trace.runs(10, 0, 1000, unknown_code);
    trace.parcel().findings.push_back({"samples_thinned", thinned});
    EXPECT_THAT(fields_of(trace.report()["unknowns"], {"unknown"}),
                ElementsAre(thinned == 3 ? "kernel" : "thinned"));
  }
}

TEST(Budget, AFunctionIsHotOnlyIfItStandsOut) {
  for (const Nanos hot : {200, 600}) {
    Threads trace;
    trace.runs(10, 0, hot, "main;search");
    trace.runs_evenly(10, hot, 1000, "main");
    add_idle_helpers(trace, 1000);
    EXPECT_EQ(trace.causes(), hot == 200 ? Rows{} : Rows{"hot_function|search|600"});
  }
}

TEST(Budget, AHelperThroughWhichAllComputeStandsForItsCallers) {
  for (const Nanos first : {250, 700}) {
    Threads trace;
    const Nanos each = (1000 - first) / 3;
    trace.runs(10, 0, first, "main;load;multiply");
    for (int i = 0; i < 3; ++i) {
      trace.runs(10, first + i * each, first + (i + 1) * each,
                 "main;stage" + std::to_string(i) + ";multiply");
    }
    add_idle_helpers(trace, 1000);
    EXPECT_EQ(trace.causes(), first == 250 ? Rows{} : Rows{"hot_function|load|700"});
  }
}

TEST(Budget, APoolThatIsBusyWithItsOneJobIsHealthy) {
  Threads trace;
  trace.has_processors(2);
  trace.waits(10, 0, 1000, child, "main", "thread", 11);
  for (const int64_t tid : {11, 12, 13, 14}) {
    for (Nanos start = 0; start < 1000; start += 20) {
      const Nanos turn = tid % 2 * 10;
      trace.runs(tid, start + turn, start + turn + 10, "worker;render");
      trace.waits(tid, start + 10 - turn, start + 20 - turn, preempted, "worker");
    }
  }
  EXPECT_THAT(trace.causes(), IsEmpty());
}

TEST(Budget, ASleepThatPollsABusyWorkerLeadsToThatWorker) {
  Threads polling;
  for (Nanos start = 0; start < 1000; start += 50)
    polling.waits(10, start, start + 50, sleep, "main");
  polling.runs(11, 0, 1000, "worker;solve");
  EXPECT_THAT(polling.causes(), ElementsAre("hot_function|solve|1000"));

  // Here the busy thread goes on whatever the first one does.
  Threads sleeping;
  work_and_wait(sleeping, 10, 40, 60, sleep, "main;back_off");
  sleeping.runs(11, 0, 1000, "background");
  EXPECT_THAT(sleeping.causes(), ElementsAre("sleep|back_off|600"));
}

TEST(Budget, AWaitGoesToTheThreadThatIsAwakeWhenItEndsAndNotToABusyStranger) {
  Threads trace;
  work_and_wait(trace, 20, 10, 40, condition, "main;take");
  for (Nanos start = 0; start < 1000; start += 50)
    trace.waits(11, start, start + 50, disk, "feed;read_block", "/data");
  trace.runs(12, 0, 1000, "background");
  EXPECT_THAT(trace.causes(), ElementsAre("input_starvation|read_block|800"));
}

TEST(Budget, AJobThatIsHandedOverAndAwaitedIsNotStarvation) {
  Threads trace;
  work_and_wait(trace, 20, 10, 40, condition, "main;await_result");
  for (Nanos start = 0; start < 1000; start += 50) {
    trace.waits(11, start, start + 10, condition, "worker;take");
    trace.runs(11, start + 10, start + 50, "worker;solve");
  }
  EXPECT_THAT(trace.causes(), ElementsAre("hot_function|solve|800"));
}

TEST(Budget, ALockCostsWhatItsWaitersCouldHaveDoneOnFreeProcessors) {
  for (const int processors : {1, 2, 4}) {
    Threads trace;
    trace.has_processors(processors);
    trace.waits(10, 0, 1200, child, "main", "thread", 11);
    for (Nanos turn = 0; turn < 40; ++turn) {
      const int64_t holder = 11 + turn % 4;
      for (const int64_t tid : {11, 12, 13, 14}) {
        tid == holder
            ? trace.runs_evenly(tid, turn * 30, turn * 30 + 30, "worker;insert")
            : trace.waits(tid, turn * 30, turn * 30 + 30, lock, "worker;insert", "table", holder);
      }
    }
    const std::string saved = std::to_string(1200 - 1200 / processors);
    EXPECT_EQ(trace.causes(50), processors == 1 ? Rows{} : Rows{"lock|insert|" + saved});
  }
}

TEST(Budget, AnUnfairLockAlsoCostsTheTimeInWhichTheLastThreadRunsAlone) {
  Threads trace;
  trace.has_processors(2);
  trace.waits(10, 0, 500, child, "main", "thread", 11);
  trace.waits(10, 500, 1000, child, "main", "thread", 12);
  trace.runs(11, 0, 500, "worker;insert;render");
  trace.waits(12, 0, 500, lock, "worker;insert", "table", 11);
  trace.runs(12, 500, 1000, "worker;insert;render");
  EXPECT_THAT(trace.causes(), ElementsAre("lock|insert|500"));
}

TEST(Budget, AServerThatAwaitsConnectionsIsNotStarvedByItsHandlers) {
  Threads trace;
  work_and_wait(trace, 50, 4, 16, network, "main;serve", "listening on 127.0.0.1:80");
  trace.runs_evenly(11, 0, 1000, "handle");
  EXPECT_THAT(trace.causes(), IsEmpty());
}

TEST(Budget, ALockThatOnlyOtherThreadsWaitForIsNoCause) {
  Threads trace;
  trace.runs_evenly(10, 0, 1000, "main");
  trace.waits(11, 0, 1000, lock, "logger", "log", 12);
  trace.waits(12, 0, 1000, sleep, "flusher");
  EXPECT_THAT(trace.causes(), IsEmpty());
}

TEST(Budget, ASerialStretchSavesWhatThePoolWouldTakeOver) {
  Threads trace;
  trace.has_processors(4);
  trace.waits(10, 0, 400, child, "main", "thread", 11);
  for (const int64_t tid : {11, 12, 13, 14}) trace.runs_evenly(tid, 0, 400, "worker");
  trace.runs_evenly(10, 400, 1000, "main;merge");
  EXPECT_THAT(trace.causes(), ElementsAre("serial|merge|450"));
}

TEST(Budget, ThreadsThatSpinCostTimeOnlyIfProcessorsAreShort) {
  for (const int processors : {2, 4}) {
    Threads trace;
    trace.has_processors(processors);
    trace.waits(10, 0, 1000, child, "main", "thread", 11);
    for (const int64_t tid : {11, 12, 13, 14}) {
      for (Nanos start = 0; start < 1000; start += 20) {
        const Nanos turn = tid % 2 * 10;
        const auto run = [&](Nanos from) {
          tid <= 12 ? trace.runs_evenly(tid, from, from + 10, "worker")
                    : trace.runs(tid, from, from + 10, "worker;sched_yield@libc.so.6");
        };
        run(start + turn);
        processors == 4
            ? run(start + 10 - turn)
            : trace.waits(tid, start + 10 - turn, start + 20 - turn, preempted, "worker");
      }
    }
    EXPECT_EQ(trace.causes(100), processors == 4 ? Rows{} : Rows{"oversubscription|worker|500"});
  }
}

TEST(Budget, ManyChildrenThatOnlyStartAreShortProcessesUnlessTheyAreRanks) {
  for (const bool are_ranks : {false, true}) {
    Threads trace;
    for (int64_t child_index = 0; child_index < 12; ++child_index) {
      const int64_t pid = 100 + child_index;
      const Nanos start = 100 * child_index;
      Process process = {.key = static_cast<Key>(pid),
                         .pid = pid,
                         .parent_pid = 10,
                         .name = "python",
                         .start = start * ms,
                         .end = (start + 100) * ms,
                         .ending = Ending::exited};
      if (are_ranks) process.properties[std::string(rank_property)] = std::to_string(child_index);
      trace.parcel().processes.push_back(process);
      trace.waits(10, start, start + 100, child, "main;launch", "process", pid);
      trace.runs(pid, start, start + 100, "Py_Initialize@libpython3.so");
      for (CpuSample& sample : trace.parcel().cpu_samples) {
        if (sample.tid == pid) sample.process = process.key;
      }
    }
    EXPECT_THAT(trace.causes(100),
                Contains(StartsWith("short_processes|launch")).Times(are_ranks ? 0 : 1));
  }
}

TEST(Budget, OneProcessesArgumentsDoNotStandForTheTimeOfSeveral) {
  Threads trace;
  for (const int64_t pid : {11, 12, 13}) {
    const Nanos start = 400 * (pid - 11);
    trace.parcel().processes.push_back({.key = static_cast<Key>(pid),
                                        .pid = pid,
                                        .parent_pid = 10,
                                        .name = "pack",
                                        .command = "pack file" + std::to_string(pid),
                                        .start = start * ms,
                                        .end = (start + 400) * ms,
                                        .ending = Ending::exited});
    trace.waits(10, start, start + 400, child, "main", "process", pid);
    trace.runs(pid, start, start + 400, "main;squeeze");
  }
  for (CpuSample& sample : trace.parcel().cpu_samples)
    sample.process = static_cast<Key>(sample.tid);
  EXPECT_THAT(trace.report()["diagnosis"].dump(),
              HasSubstr("in squeeze (a.cpp:7) of pack (3 processes) takes 1.20 s"));
}

TEST(Budget, StepsAreFoundByTheirRepetitionAndAHitchIsWhatDiffers) {
  Threads trace;
  Nanos now = 0;
  for (int step = 0; step < 100; ++step) {
    trace.runs_evenly(10, now, now + 18, "main;update");
    now += 18;
    if (step % 25 == 10) {
      trace.runs_evenly(10, now, now + 100, "main;save_game");
      now += 100;
    }
    trace.waits(10, now, now + 2, network, "main;present", "10.0.0.7:6000");
    now += 2;
  }
  const nlohmann::json report = trace.report();
  EXPECT_THAT(fields_of(report["steps"], {"found_at", "count", "p50_ns", "slow"}),
              ElementsAre("present|99|20000000|4"));
  EXPECT_THAT(trace.causes(), ElementsAre("slow_steps|save_game|400"));
}

TEST(Budget, ASlowFrameIsExplainedByItsWaitAndSleepingToKeepThePaceIsNoCause) {
  Threads trace;
  Nanos now = 0;
  for (int frame = 0; frame < 60; ++frame) {
    trace.parcel().marks.push_back({trace.new_id(), 1, MarkKind::frame, {}, now * ms});
    trace.runs_evenly(11, now, now + 8, "main");
    if (frame == 30) trace.waits(11, now + 8, now + 208, disk, "main;load_texture", "/a.png");
    now += frame == 30 ? 208 : 8;
    trace.waits(11, now, now + 25, sleep, "main;limit_rate");
    now += 25;
  }
  trace.waits(10, 0, now, child, "main", "thread", 11);
  EXPECT_THAT(fields_of(nlohmann::json::array({trace.report()["budget"]}), {"of", "count"}),
              ElementsAre("frame|59"));
  EXPECT_THAT(trace.causes(), ElementsAre("slow_steps|load_texture|200"));
}

TEST(Budget, OneLongHitchAndManyShortOnesEachGetTheirShare) {
  for (const bool is_machine_busy : {false, true}) {
    Threads trace;
    Nanos now = 0;
    const auto runs = [&](Nanos time, const char* functions) {
      trace.runs(11, now, now + time, functions);
      now += time;
    };
    for (int frame = 0; frame <= 1200; ++frame) {
      trace.parcel().marks.push_back({trace.new_id(), 1, MarkKind::frame, {}, now * ms});
      runs(4, "main;update");
      if (frame == 601) runs(400, "main;load_level");
      if (frame % 3 != 1) continue;
      if (is_machine_busy) {
        trace.waits(11, now, now + 4, preempted, "main;update");
        now += 4;
      } else {
        runs(4, "main;particles");
      }
    }
    trace.waits(10, 0, now, child, "main", "thread", 11);
    const nlohmann::json report = trace.report();
    // Of 400 slow frames, each has 4 ms more of the first, and one has 400 ms of the second.
    const nlohmann::json& changes = report["steps"][0]["changes"];
    ASSERT_EQ(changes.size(), 2);
    EXPECT_NEAR(changes[0]["slow_ns"].get<double>(), 4e6, 2e5);
    EXPECT_NEAR(changes[1]["slow_ns"].get<double>(), 1e6, 1e5);
    EXPECT_EQ(changes[1]["function"], "load_level");
    EXPECT_THAT(trace.causes(100), Contains(is_machine_busy ? "slow_steps|load_level|400"
                                                            : "slow_steps|particles|2000"));
    EXPECT_THAT(report["diagnosis"].dump(),
                ContainsRegex("The worst spends 40. ms computing in load_level"));
  }
}

TEST(Budget, OnlyADataLoaderIsToldToUseWorkers) {
  Threads trace;
  work_and_wait(trace, 20, 10, 30, condition, "take@libc.so.6");
  for (Nanos start = 0; start < 800; start += 40)
    trace.waits(11, start, start + 40, network, "feed;download", "10.0.0.7:80");
  EXPECT_THAT(trace.causes(), ElementsAre("input_starvation|download|600"));
  EXPECT_THAT(trace.report()["diagnosis"].dump(), Not(HasSubstr("DataLoader")));
}

TEST(Budget, GgmlsOperatorsAreTheModelsWork) {
  Threads trace;
  trace.runs(10, 0, 1000, "main;ggml_compute_forward_mul_mat;ggml_vec_dot_f32");
  EXPECT_THAT(fields_of(trace.report()["budget"]["parts"], {"kind"}), ElementsAre("model"));
  EXPECT_THAT(trace.causes(), IsEmpty());
}

TEST(Budget, AFixedSleepKeepsNoPaceThoughItsStepsHappenToComeAtADisplaysRate) {
  for (const bool is_fixed : {false, true}) {
    Threads trace;
    Nanos now = 0;
    for (int step = 0; step < 70; ++step) {
      const Nanos work = std::array{13, 13, 16, 19, 19, 16, 16}[step % 7];
      const Nanos end = now + (is_fixed ? work + 17 : 33);
      trace.runs_evenly(10, now, now + work, "main");
      trace.waits(10, now + work, end, sleep, "main;rest");
      now = end;
    }
    EXPECT_EQ(trace.causes(100), is_fixed ? Rows{"sleep|rest|1200"} : Rows{});
  }
}

TEST(Budget, WhatTheTraceCannotTellComesWithTheCommandThatWould) {
  for (const std::string command : {"./program 3", "x; rm y"}) {
    Threads trace;
    trace.info.command = command;
    trace.waits(10, 0, 10, sleep, "main");
    trace.runs(10, 10, 1000, std::string(unsampled_function) + "@libc.so.6");
    const nlohmann::json report = trace.report();
    EXPECT_THAT(report["diagnosis"], IsEmpty());
    EXPECT_THAT(fields_of(report["unknowns"], {"command"}),
                ElementsAre(EndsWith(command == "x; rm y" ? "skein record -- PROGRAM"
                                                          : "skein record -- ./program 3")));
  }
}

TEST(Budget, TheUsualReportFitsAScreenAndNamesWhatItLeavesOut) {
  Threads trace;
  work_and_wait(trace, 10, 40, 60, disk, "main;save", "/log");
  for (int zone = 0; zone < 100; ++zone)
    trace.zone(zone * ms, (zone + 1) * ms, "zone " + std::to_string(zone));
  const std::string usual = report_text({trace.saved()});
  EXPECT_LE(std::ranges::count(usual, '\n'), 40);
  EXPECT_THAT(unwrapped(usual), AllOf(HasSubstr("waits for the disk in save (a.cpp:7)"),
                                      Not(HasSubstr("zone 1")), ContainsRegex("any of: .*zones")));
  EXPECT_THAT(report_text({trace.saved(), "--section", "all"}),
              AllOf(HasSubstr("zone 1"), HasSubstr("Functions, by self time")));
}

TEST(Budget, ADiffSaysWhichPartMoved) {
  Threads before;
  work_and_wait(before, 10, 40, 10, disk, "main;save", "/tmp/1");
  Threads after;
  work_and_wait(after, 10, 40, 60, disk, "main;save", "/tmp/2");
  const Outcome outcome =
      run({skein_path(), "diff", "--base", before.saved(), "--new", after.saved()});
  EXPECT_THAT(unwrapped(outcome.out),
              HasSubstr("moved most is waiting for the disk in save: from 100 ms to 600 ms."));
}

TEST(Budget, ADiffComparesOneFrameThoughTheRunsHaveDifferentNumbers) {
  const auto draw = [](Threads& trace, int frames, Nanos wait) {
    work_and_wait(trace, frames, 40, wait, disk, "main;save", "/tmp/1");
    for (int frame = 0; frame <= frames; ++frame)
      trace.parcel().marks.push_back(
          {trace.new_id(), 1, MarkKind::frame, {}, frame * (40 + wait) * ms});
    return trace.saved();
  };
  Threads before;
  Threads after;
  const Outcome outcome =
      run({skein_path(), "diff", "--base", draw(before, 20, 10), "--new", draw(after, 10, 60)});
  EXPECT_THAT(
      unwrapped(outcome.out),
      HasSubstr(
          "a frame that moved most is waiting for the disk in save: from 10.0 ms to 60.0 ms."));
}

}  // namespace
}  // namespace skein::test
