// Samples beside GPU work. The stacks have the shapes that PyTorch and CUDA gave on an H200.
#include "waits/threads.hpp"

namespace skein::test {
namespace {

using namespace testing;

constexpr const char* importing = "<module>@/train.py;_find_and_load@<frozen importlib>.py";

// Each takes that long on the GPU. The host sends one every `pace`.
void launch_until(Threads& trace, Nanos end, Nanos pace, Nanos time, int names = 1) {
  for (int count = 0; trace.now < end; ++count) {
    const Nanos next = trace.now + pace;
    trace.launch("sgemm_" + std::string(1, static_cast<char>('a' + count % names)), time);
    trace.now = next;
  }
}

Rows causes_of(Threads& trace) {
  return fields_of(trace.report()["diagnosis"], {"cause"});
}

Nanos time_of(const nlohmann::json& report, std::string_view kind) {
  Nanos sum = 0;
  for (const auto& part : report["budget"]["parts"])
    sum += part["kind"] == kind ? part["time_ns"].get<Nanos>() : 0;
  return in_units(sum, 100);
}

TEST(GpuBudget, WhatAHostDoesWhileItRunsAheadCostsNothing) {
  for (const bool is_ahead : {true, false}) {
    Threads trace;
    trace.first_tid = 10;
    launch_until(trace, 900 * ms, 9 * ms, (is_ahead ? 10 : 1) * ms, 20);
    trace.wait();
    trace.runs(10, 0, 900, "main;prepare");
    trace.runs(10, 900, trace.now / ms, "main;cuCtxSynchronize@libcuda.so.1");
    const nlohmann::json report = trace.report();
    EXPECT_EQ(time_of(report, "gpu"), is_ahead ? 1000 : 0);
    EXPECT_EQ(time_of(report, "computing"), is_ahead ? 0 : 900);
    if (!is_ahead) continue;
    EXPECT_THAT(report["diagnosis"], IsEmpty());
    EXPECT_THAT(report_text({trace.saved()}), HasSubstr("GPU work (20 kinds of operation"));
  }
}

TEST(GpuBudget, ALaunchThatYieldsIsWaitingForRoomInTheQueue) {
  Threads trace;
  trace.runs(10, 0, 300, "main;cuLaunchKernel@libcuda.so.1");
  trace.runs(10, 300, 1000, "main;cuLaunchKernel@libcuda.so.1;sched_yield@libc.so.6");
  EXPECT_THAT(fields_of(trace.report()["budget"]["parts"], {"kind"}),
              ElementsAre("gpu_wait", "gpu_call"));
}

TEST(GpuBudget, AnImportAfterTheFirstCopyIsStartUpAndNoStall) {
  for (const bool imports : {true, false}) {
    Threads trace;
    trace.first_tid = 10;
    trace.launch("upload", ms, GpuOpKind::copy);
    trace.now = 1000 * ms;
    launch_until(trace, 1500 * ms, ms, ms);
    trace.wait();
    trace.runs(10, 0, 1000, imports ? importing : "<module>@/train.py;tokenise@/train.py");
    trace.runs_evenly(10, 1000, 1500, "main");
    EXPECT_EQ(causes_of(trace), imports ? Rows{} : Rows{"host_stall"});
  }
}

TEST(GpuBudget, ACompilerIsNamedAndDoesNotHideThatLaunchesAreTooSmall) {
  Threads trace;
  trace.launch("first", 5 * us);
  trace.now = 1000 * ms;
  launch_until(trace, 2000 * ms, 100 * us, 5 * us);
  trace.runs(10, 0, 600, "nvrtcCompileProgram@libnvrtc.so.13");
  trace.runs(10, 600, 1000,
             "cudnnBackendFinalize@libcudnn.so.9;nvrtcCompileProgram@libnvrtc.so.13");
  trace.runs_evenly(10, 1000, 2000, "main");
  const nlohmann::json causes = trace.report()["diagnosis"];
  ASSERT_THAT(fields_of(causes, {"cause"}), ElementsAre("compilation", "launch_bound"));
  EXPECT_THAT(causes[0]["text"], HasSubstr("It is cuDNN"));
}

TEST(GpuBudget, RunningWhatWasCompiledIsNotCompiling) {
  const auto kind_of = [](const std::string& frame) {
    Threads trace;
    trace.runs(10, 0, 100, "<module>@/train.py;" + frame);
    return fields_of(trace.report()["budget"]["parts"], {"kind"}).at(0);
  };
  const std::string inductor = "@/site-packages/torch/_inductor/compile_fx.py";
  const std::string triton = "@/site-packages/triton/compiler/compiler.py";
  EXPECT_EQ(kind_of("compile_fx_inner" + inductor), "compilation");
  EXPECT_EQ(kind_of("cudagraphify.<locals>.run" + inductor), "computing");
  EXPECT_EQ(kind_of("compile" + triton), "compilation");
  EXPECT_EQ(kind_of("CompiledKernel.launch_metadata" + triton), "computing");
}

TEST(GpuBudget, GeneratedCodeIsNotTheUsers) {
  const auto function_of = [](const char* stack) {
    Threads trace;
    trace.runs(10, 0, 100, stack);
    return fields_of(trace.report()["budget"]["parts"], {"function"}).at(0);
  };
  EXPECT_EQ(function_of("step@/train.py;Runner.call@/tmp/torchinductor_me/c2.py"), "step");
  EXPECT_EQ(
      function_of("main;solve;void ns::axpy<float>(float*);__device_stub__ZN2ns4axpyIfEEvPT_"),
      "solve");
  // The compiler may have left the function between them out.
  EXPECT_EQ(function_of("main;solve;__device_stub__Z4axpyPf"), "solve");
}

TEST(GpuBudget, FunctionsOfOneNameInTwoScriptsAreTwoParts) {
  for (const std::string function : {"<module>", "run"}) {
    Threads trace;
    trace.runs(10, 0, 600, function + "@/launcher.py");
    trace.runs(10, 600, 1000, function + "@/train.py");
    EXPECT_THAT(fields_of(trace.report()["budget"]["parts"], {"file"}),
                ElementsAre("/launcher.py", "/train.py"));
    EXPECT_THAT(fields_of(trace.report()["path"], {"file"}),
                ElementsAre("/launcher.py", "/train.py"));
  }
}

}  // namespace
}  // namespace skein::test
