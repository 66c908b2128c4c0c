// The GPU's causes, and what only looks like them.
#include "answers/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

nlohmann::json report_of(const std::function<void(Simulation&, int)>& step, int steps = 200) {
  Simulation program;
  for (int i = 0; i < steps; ++i) step(program, i);
  program.wait();
  return program.report();
}

Rows causes_of(const nlohmann::json& report) {
  return fields_of(report["diagnosis"], {"cause"});
}

std::string first_text(const nlohmann::json& report) {
  return report["diagnosis"].at(0)["text"];
}

void begin_operator(Simulation& program, std::string_view name, uint32_t line = 0) {
  program.begin(program.now, name);
  program.parcel().sites.back() = {name, "cpu_op", "train", line == 0 ? "" : "/src/train.py", line};
}

void run_operator(Simulation& program, std::string_view name, std::string_view kernel, Nanos time) {
  begin_operator(program, name);
  program.launch(kernel, time);
  program.end(program.now);
}

void launch_by(Simulation& program, std::string_view call, Nanos time) {
  program.launch("tiny", time);
  program.parcel().sites.back().name = call;
}

TEST(GpuCauses, AProgramThatWaitsForItsDisplayLosesOnlyItsLongFrame) {
  const nlohmann::json report = report_of(
      [](Simulation& program, int frame) {
        program.work("vkAcquireNextImageKHR", 700 * us);
        program.work("update", frame == 90 ? 121 * ms : 150 * us);
        launch_by(program, "vkQueueSubmit", 100 * us);
        program.work("vkQueuePresentKHR", 100 * us);
        program.mark(program.now, "present");
        program.parcel().marks.back().kind = MarkKind::frame;
      },
      400);
  EXPECT_THAT(fields_of(report["diagnosis"], {"cause", "subject"}),
              ElementsAre("slow_steps|update"));
  EXPECT_EQ(report["gpu_idle"][0]["kind"], "display");
}

TEST(GpuCauses, AGraphIsAdvisedOnlyWhereThereAreSuchAndNoneIsUsed) {
  const auto advice_for = [](std::string_view call) {
    const nlohmann::json report = report_of([&](Simulation& program, int /*step*/) {
      program.work("dispatch", 15 * us);
      launch_by(program, call, 3 * us);
    });
    EXPECT_THAT(causes_of(report), ElementsAre("launch_bound"));
    return first_text(report);
  };
  EXPECT_THAT(advice_for("cudaLaunchKernel"),
              AllOf(HasSubstr("as a graph"), Not(HasSubstr("torch"))));
  for (const char* call : {"cudaGraphLaunch", "vkQueueSubmit", "clEnqueueNDRangeKernel"})
    EXPECT_THAT(advice_for(call), Not(HasSubstr("as a graph"))) << call;
}

TEST(GpuCauses, PinningIsAdvisedOnlyForPageableMemory) {
  const auto advice_for = [](std::string_view copy) {
    return first_text(report_of([&](Simulation& program, int /*step*/) {
      program.launch(copy, 1000 * us, GpuOpKind::copy, 12'000'000);
      program.launch("sgemm", 300 * us);
    }));
  };
  EXPECT_THAT(advice_for("Memcpy HtoD (Pageable -> Device)"),
              AllOf(HasSubstr("Pin the"), HasSubstr("12 GB/s")));
  EXPECT_THAT(advice_for("Memcpy HtoD (Pinned -> Device)"), Not(HasSubstr("Pin the")));
}

TEST(GpuCauses, TorchCompileIsAdvisedOnlyToPyTorchThatLacksIt) {
  const auto advice_for = [](std::string_view zone, std::string_view kernel) {
    return first_text(report_of(
        [&](Simulation& program, int /*step*/) { run_operator(program, zone, kernel, ms); }));
  };
  EXPECT_THAT(advice_for("aten::add", "elementwise_kernel"), HasSubstr("torch.compile"));
  EXPECT_THAT(advice_for("add", "elementwise_kernel"), Not(HasSubstr("torch.compile")));
  EXPECT_THAT(advice_for("aten::add", "triton_poi_fused_add_0"), Not(HasSubstr("torch.compile")));
}

TEST(GpuCauses, AHiddenWaitIsNamedWithItsLine) {
  const nlohmann::json report = report_of([](Simulation& program, int /*step*/) {
    program.work("prepare", 1500 * us);
    program.launch("sgemm", 2000 * us);
    begin_operator(program, "aten::item", 42);
    program.wait();
    program.end(program.now);
  });
  EXPECT_THAT(fields_of(report["diagnosis"], {"cause", "function", "file", "line"}),
              ElementsAre("synchronisation|train|/src/train.py|42"));
  EXPECT_THAT(first_text(report), HasSubstr("hidden in .item()"));
  EXPECT_NEAR(report["diagnosis"][0]["time_ns"].get<double>(), 300e6, 10e6);
}

TEST(GpuCauses, AProfileWithPythonStacksNamesTheUsersFunction) {
  const nlohmann::json report = report_of([](Simulation& program, int /*step*/) {
    program.work("prepare", 1500 * us);
    program.launch("sgemm", 2000 * us);
    for (const char* name : {"train.py(7): log_loss", "torch/_tensor.py(990): __format__"}) {
      program.begin(program.now, name);
      program.parcel().sites.back().category = "python_function";
    }
    program.wait();
    for (int i = 0; i < 2; ++i) program.end(program.now);
  });
  EXPECT_THAT(fields_of(report["diagnosis"], {"cause", "function", "file", "line"}),
              ElementsAre("synchronisation|log_loss|train.py|7"));
}

TEST(GpuCauses, AGpuThatIsASideMatterGivesNone) {
  Simulation program;
  for (int i = 0; i < 200; ++i) program.launch("upload", 900 * us, GpuOpKind::copy);
  program.wait();
  EXPECT_THAT(causes_of(program.report()), ElementsAre("copy_bound"));
  Simulation longer;
  for (int i = 0; i < 200; ++i) longer.launch("upload", 900 * us, GpuOpKind::copy);
  longer.wait();
  longer.mark(10'000 * ms, "end");
  EXPECT_THAT(causes_of(longer.report()), IsEmpty());
}

TEST(GpuCauses, RareLongOperationsAreOutliersUnlessTheyHaveMoreToDo) {
  const auto report_with = [](std::string_view long_grid) {
    return report_of([&](Simulation& program, int step) {
      const bool is_long = step % 50 == 20;
      program.launch("mul_mat", is_long ? 101 * ms : ms);
      program.parcel().gpu_ops.back().args =
          program.parcel().keep(std::array{Arg{"grid", is_long ? long_grid : "[8,1,1]"}});
    });
  };
  const nlohmann::json report = report_with("[8,1,1]");
  EXPECT_THAT(fields_of(report["diagnosis"], {"cause", "subject", "count", "time_ns"}),
              ElementsAre("outliers|mul_mat|4|400000000"));
  EXPECT_THAT(fields_of(report["gpu_outliers"], {"among", "usual_ns", "longest_ns"}),
              ElementsAre("200|1000000|101000000"));
  EXPECT_THAT(causes_of(report_with("[8,100,1]")), IsEmpty());
}

TEST(GpuCauses, OutliersOfManyNamesSuggestThatTheGpuIsShared) {
  for (const int names : {1, 7}) {
    const nlohmann::json report = report_of([&](Simulation& program, int step) {
      program.launch("k" + std::to_string(step % names),
                     step > 50 && step % 20 == 0 ? 50 * ms : ms);
    });
    EXPECT_THAT(first_text(report), HasSubstr(names == 1 ? "their inputs" : "another process"));
  }
}

TEST(GpuCauses, AStepThatMeetsAFullQueueIsNoHitchWhileTheGpuKeepsItsPace) {
  for (const bool runs_dry : {false, true}) {
    const nlohmann::json report = report_of([&](Simulation& program, int step) {
      program.begin(program.now, "ProfilerStep#1");
      program.launch("sgemm", 4 * ms);
      program.work("prepare", ms);
      if (step % 10 == 9) program.work("held up", (runs_dry ? 60 : 25) * ms);
      program.end(program.now);
    });
    EXPECT_EQ(std::ranges::count(causes_of(report), "slow_steps"), runs_dry ? 1 : 0);
  }
}

TEST(GpuCauses, TheWaitForAFirstKernelIsUnknownAndALaterOneIsQueued) {
  for (const int late : {0, 5}) {
    Simulation program;
    program.launch("upload", 10 * us, GpuOpKind::copy);
    for (int step = 0; step < 20; ++step) {
      if (step == late) program.gpu_free += 493 * ms;
      program.launch("sgemm", 10 * ms);
    }
    program.wait();
    const nlohmann::json report = program.report();
    EXPECT_EQ(causes_of(report), late == 0 ? Rows{} : Rows{"queued"});
    EXPECT_EQ(report["devices"][0]["idle_ns"] < ms, late == 0);
  }
}

TEST(GpuCauses, BuildsAreStartUpUnlessTheyKeepComing) {
  const auto report_with = [](int building_steps) {
    return report_of([&](Simulation& program, int step) {
      if (step < building_steps) program.work("clBuildProgram", 2000 * ms / building_steps);
      program.launch("sgemm", 5 * ms);
      program.wait();
    });
  };
  EXPECT_THAT(causes_of(report_with(2)), ElementsAre("start_up"));
  const nlohmann::json report = report_with(200);
  EXPECT_THAT(fields_of(report["diagnosis"], {"cause", "subject", "count", "time_ns"}),
              ElementsAre("compilation|clBuildProgram|199|1990000000"));
  EXPECT_THAT(fields_of(report["start_up"], {"kind", "count"}),
              ElementsAre("rebuild|199", "build|1"));
}

TEST(GpuCauses, AFirstCallThatTheTraceShowsWaitingIsNoStartUp) {
  for (const WaitReason reason : {WaitReason::condition, WaitReason::disk}) {
    Simulation program;
    for (const Nanos time : {100 * ms, ms, ms}) program.work("vkQueueSubmit", time);
    const Thread thread = program.load().catalog.threads.at(1);
    program.parcel().cpu_waits.push_back(
        {thread.process, thread.tid, "", ms, 90 * ms, false, reason});
    EXPECT_THAT(program.report()["start_up"], SizeIs(reason == WaitReason::disk ? 1 : 0));
  }
}

TEST(GpuCauses, AThreadThatLacksAProcessorDoesNotStall) {
  for (const bool is_preempted : {false, true}) {
    Simulation program;
    for (int step = 0; step < 20; ++step) {
      program.launch("sgemm", ms);
      program.work("prepare", 10 * ms);
    }
    const Thread thread = program.load().catalog.threads.at(1);
    for (Nanos start = 0; is_preempted && start < 200 * ms; start += 10 * ms)
      program.parcel().cpu_waits.push_back({thread.process, thread.tid, "", start, 9 * ms, true});
    EXPECT_EQ(std::ranges::count(causes_of(program.report()), "host_stall"), is_preempted ? 0 : 1);
  }
}

std::string head_of_path(const std::function<void(Simulation&)>& after_launch) {
  const nlohmann::json report = report_of(
      [&](Simulation& program, int /*step*/) {
        program.launch("sgemm", 10 * ms);
        after_launch(program);
      },
      20);
  return fields_of(report["critical_path"], {"kind", "name"}).at(0);
}

TEST(GpuCauses, TheCriticalPathBlamesTheGpuAndNotAThreadThatSpinsOrPolls) {
  EXPECT_EQ(head_of_path([](Simulation& program) {
              program.work("spin on a fence", program.gpu_free - program.now + 100 * us);
            }),
            "gpu|sgemm");
  EXPECT_EQ(head_of_path([](Simulation& program) {
              while (program.now < program.gpu_free) {
                program.work("cudaEventQuery", 2 * us);
                program.now += 300 * us;
              }
              program.work("cudaEventQuery", 2 * us);
            }),
            "gpu|sgemm");
  EXPECT_EQ(head_of_path([](Simulation& program) { program.work("think", 15 * ms); }), "cpu|think");
}

TEST(GpuCauses, AttentionIsUnfusedIfASoftmaxLiesBetweenBatchedProducts) {
  const auto report_with = [](std::string_view product) {
    return report_of([&](Simulation& program, int /*step*/) {
      program.begin(program.now, "nn.Module: Attention_0");
      run_operator(program, product, "sgemm", ms);
      run_operator(program, "aten::mul", "elementwise_kernel", 500 * us);
      run_operator(program, "aten::_softmax", "softmax_warp_forward", ms);
      run_operator(program, product, "sgemm", ms);
      program.end(program.now);
      run_operator(program, "aten::addmm", "sgemm", ms);
    });
  };
  EXPECT_THAT(fields_of(report_with("aten::bmm")["diagnosis"], {"cause", "subject", "time_ns"}),
              ElementsAre("unfused_attention|nn.Module: Attention_N|300000000"));
  EXPECT_THAT(causes_of(report_with("aten::mm")), IsEmpty());
}

}  // namespace
}  // namespace skein::test
