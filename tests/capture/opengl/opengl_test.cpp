// The OpenGL source on Mesa's software drivers. apitrace is the judge of other people's programs.
#include <filesystem>
#include <map>
#include <sstream>

#include "capture/support.hpp"

namespace skein::test {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::SizeIs;
using testing::StartsWith;

size_t frames_in(const Trace& trace) {
  return std::ranges::count(trace.events.marks, MarkKind::frame, &Mark::kind);
}

size_t draws_in(const Trace& trace) {
  size_t draws = 0;
  for (const GpuOp& op : trace.events.gpu_ops) {
    const std::string arguments = describe(op.args);
    if (arguments.starts_with("draws=")) draws += std::stoul(arguments.substr(6));
  }
  return draws;
}

Words zone_names(const Trace& trace) {
  Words names;
  for (const ZoneRow& zone : trace.zones) names.emplace_back(zone.where.name);
  return names;
}

class OpenGl : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(std::filesystem::exists("/usr/share/glvnd/egl_vendor.d/50_mesa.json"),
                 "libegl-mesa0 and libgl1-mesa-dri");
  }

  static Words on_mesa() {
    return {"env", "LIBGL_ALWAYS_SOFTWARE=1", "MESA_SHADER_CACHE_DISABLE=true"};
  }
  static Words workload(const char* scenario, const Words& variables = {}) {
    return on_mesa() + variables + Words{program_path("opengl_workload"), scenario};
  }

  static Recording record_sound(const Words& command, const Words& options = {}) {
    Recording recording = record(command, options);
    EXPECT_EQ(recording.outcome.status, 0) << recording.outcome.out << recording.outcome.err;
    EXPECT_THAT(recording.trace.finding_lines(), IsEmpty());
    for (const GpuOp& op : recording.trace.events.gpu_ops) {
      EXPECT_EQ(op.launch.kind, AnchorKind::zone);
      EXPECT_GE(op.start, op.launch.start);
    }
    return recording;
  }

  static Trace record_like_alone(const Words& command, const Words& options = {}) {
    Recording recording = record_sound(command, options);
    EXPECT_THAT(recording.outcome.out, HasSubstr("error 0"));
    EXPECT_EQ(recording.outcome.out, run(command).out);
    return std::move(recording.trace);
  }

  static void expect_everything(const Trace& trace) {
    EXPECT_THAT(
        operation_lines(trace),
        ElementsAre(ContainsRegex("pass 'sky' draws=3 program=. framebuffer=1"),
                    StartsWith("pass 'ground' draws=5"), "copy 'blit framebuffer'", "fill 'clear'",
                    ContainsRegex("kernel 'count' .* groups_x=4 groups_y=3 groups_z=2")));
    EXPECT_THAT(launch_names(trace), ElementsAre("glClear", "glDrawArrays", "glBlitFramebuffer",
                                                 "glClear", "glDispatchCompute"));
    EXPECT_THAT(zone_names(trace),
                IsSupersetOf({"glCompileShader", "glLinkProgram", "glClientWaitSync", "glFinish",
                              "glMapBufferRange", "glReadPixels", "eglSwapBuffers"}));
    EXPECT_EQ(frames_in(trace), 1);

    const std::vector<GpuOp> operations = operations_by_start(trace);
    ASSERT_THAT(operations, SizeIs(5));
    std::map<std::string_view, std::pair<Nanos, Nanos>> groups;
    for (const GpuRange& range : trace.events.gpu_ranges)
      groups[range.name] = {range.start, range.end()};
    EXPECT_THAT(groups, SizeIs(2));
    EXPECT_EQ(groups["scene"], std::pair(operations[0].start, operations[1].end()));
    EXPECT_EQ(groups["near"], std::pair(operations[1].start, operations[1].end()));
  }

  // Both record the same run, since glxgears draws as many frames as it can.
  void expect_what_apitrace_counts(const Words& wrapper, const Words& command) {
    const std::string path = scratch / "calls.trace";
    const Trace trace = record_sound(Words{"xvfb-run", "-a"} + on_mesa() + wrapper +
                                     Words{"apitrace", "trace", "-o", path} + command)
                            .trace;
    size_t frames = 0;
    size_t draws = 0;
    bool is_in_list = false;
    std::istringstream lines(run({"apitrace", "dump", "--call-nos=no", path}).out);
    for (std::string line; std::getline(lines, line);) {
      const std::string name = line.substr(0, line.find('('));
      if (name == "glNewList" || name == "glEndList") is_in_list = name == "glNewList";
      frames += name.ends_with("SwapBuffers") ? 1 : 0;
      const bool is_draw = name == "glDrawArrays" || name == "glDrawElements" ||
                           name == "glCallList" || name == "glBegin";
      draws += is_draw && !is_in_list ? 1 : 0;
    }
    EXPECT_GT(frames, 0);
    EXPECT_EQ(frames_in(trace), frames);
    EXPECT_EQ(draws_in(trace), draws);
  }

  Scratch scratch;
};

TEST_F(OpenGl, RecordsEachKindOfWork) {
  expect_everything(record_like_alone(workload("core")));
}

TEST_F(OpenGl, RecordsEachKindOfWorkInOpenGlEs) {
  expect_everything(record_like_alone(workload("es")));
}

// Under another name llvmpipe is timed as a GPU is, with no flush.
TEST_F(OpenGl, RecordsEachKindOfWorkAsOnHardware) {
  const Trace trace = record_like_alone(workload("core", {"force_gl_renderer=other"}));
  expect_everything(trace);
  EXPECT_EQ(trace.catalog.devices.begin()->name, "other");
}

TEST_F(OpenGl, LeavesTheProgramsQueriesAndErrorsAlone) {
  const auto [outcome, trace] = record_sound(workload("own_state"));
  EXPECT_EQ(outcome.out, run(workload("own_state")).out);
  EXPECT_THAT(outcome.out, StartsWith("kept 500\nquery 0 4096 0\n"));
  EXPECT_THAT(outcome.out, HasSubstr("buffer 1 0"));
  EXPECT_EQ(count_of(trace, GpuOpKind::pass), 42);
  EXPECT_THAT(trace.zones_named("glGetQueryObjectuiv"), SizeIs(40));
  EXPECT_THAT(zone_lines(trace), Contains("opengl:glGetError error=GL_INVALID_ENUM").Times(1));
  EXPECT_NE(trace.events.gpu_ops.at(0).stack, StackId{});
}

TEST_F(OpenGl, AQueryThatIsUsedAgainUnreadCountsOnlyItsLastDraws) {
  EXPECT_EQ(record_sound(workload("reused_query")).outcome.out, "4096\n");
}

TEST_F(OpenGl, AddsNothingToADisplayListOrAPrimitive) {
  EXPECT_THAT(operation_lines(record_like_alone(workload("lists"))),
              ElementsAre("pass 'no program' draws=2"));
}

TEST_F(OpenGl, FollowsContextsAcrossThreads) {
  const Trace trace = record_sound(workload("threads")).trace;
  EXPECT_EQ(draws_in(trace), 121);
  EXPECT_THAT(operation_lines(trace), Each(StartsWith("pass 'shared'")));
  EXPECT_THAT(trace.catalog.queues, SizeIs(7));
}

TEST_F(OpenGl, KeepsTheLastWorkAtExit) {
  EXPECT_THAT(operation_lines(record_sound(workload("abrupt")).trace),
              ElementsAre(StartsWith("pass 'last'")));
}

TEST_F(OpenGl, KeepsUpWithAProgramThatNeverFlushes) {
  EXPECT_EQ(count_of(record_sound(workload("unflushed")).trace, GpuOpKind::pass), 3000);
}

TEST_F(OpenGl, CountsWhatAContextWithoutTimestampsDraws) {
  const Words command = workload("es", {"MESA_EXTENSION_OVERRIDE=-GL_EXT_disjoint_timer_query"});
  const auto [outcome, trace] = record(command);
  EXPECT_EQ(outcome.out, run(command).out);
  EXPECT_EQ(frames_in(trace), 1);
  EXPECT_THAT(trace.finding_lines(), Contains(ContainsRegex("gpu_untimed: .* no timestamps")));
}

TEST_F(OpenGl, NamesASlowShader) {
  const std::string path = scratch / "game.skein";
  ASSERT_EQ(run(Words{skein_path(), "record", "-o", path, "--"} + workload("slow_shader")).status,
            0);
  const std::string report = run({skein_path(), "report", path}).out;
  EXPECT_THAT(report, HasSubstr("GPU work (water)"));
  EXPECT_THAT(run({skein_path(), "report", path, "--section", "kernels"}).out,
              ContainsRegex("GPU operations\n[^\n]*\n +water +pass +20 "));
}

// The program works for 30 ms after the first draw of each frame, before that pass has ended.
TEST_F(OpenGl, DoesNotChargeAPassWithTheHostsWork) {
  const Trace trace = record_sound(workload("slow_host")).trace;
  const std::vector<GpuOp> passes = operations_by_start(trace);
  ASSERT_THAT(passes, SizeIs(60));
  for (size_t first = 0; first < passes.size(); first += 3) {
    EXPECT_EQ(passes[first].name, "sky");
    EXPECT_GE(passes[first].start - passes[first].launch.start, 29'000'000);
    EXPECT_THAT(std::string(passes[first + 2].name), ContainsRegex("^program#[0-9a-f]{8}$"));
  }
}

TEST_F(OpenGl, TimesTracysZones) {
  const Trace trace = record_sound(on_mesa() + Words{program_path("opengl_tracy_engine")}).trace;
  const std::vector<GpuOp> passes = operations_by_start(trace);
  ASSERT_THAT(passes, SizeIs(2));
  ASSERT_THAT(trace.events.gpu_ranges, SizeIs(2));
  for (const GpuRange& range : trace.events.gpu_ranges) {
    EXPECT_EQ(range.kind, GpuRangeKind::zone);
    EXPECT_EQ(range.start, passes[range.name == "shadows" ? 1 : 0].start);
    EXPECT_EQ(range.end(), passes[1].end());
  }
}

TEST_F(OpenGl, FindsAProgramBehindAWrapperWithoutADisplay) {
  std::filesystem::create_symlink(program_path("opengl_workload"), scratch / "game.bin");
  const std::string wrapper = scratch / "game";
  write_file(wrapper, "#!/bin/sh\nhere=$(dirname \"$0\")\nexec \"$here/game.bin\" core\n");
  std::filesystem::permissions(wrapper, std::filesystem::perms::owner_all);
  EXPECT_EQ(draws_in(record_sound(on_mesa() + Words{wrapper}).trace), 8);
}

TEST_F(OpenGl, PutsNothingOfOpenGlIntoOtherProcesses) {
  const Outcome outcome = record({"python3", "-c", R"(
import ctypes
maps = open("/proc/self/maps").read()
print("libskein-opengl.so" in maps, "hooks" in maps,
      any(hasattr(ctypes.CDLL(None), name) for name in ["glClear", "eglGetDisplay", "glXWaitGL"])))"},
                                 {"--require", "opengl"})
                              .outcome;
  EXPECT_EQ(outcome.out, "True False False\n");
}

// Python opens each library for itself alone, and libepoxy opens libEGL and the others in turn.
TEST_F(OpenGl, FollowsLibrariesThatAreOpenedLate) {
  const Trace trace = record_sound(on_mesa() + Words{"python3", "-c", R"(
from ctypes import *
epoxy = CDLL("libepoxy.so.0")
def call(name, *arguments):
    function = CFUNCTYPE(c_void_p, *[c_void_p] * len(arguments))
    return function(c_void_p.in_dll(epoxy, "epoxy_" + name).value)(*arguments)
display = call("eglGetPlatformDisplayEXT", 0x31DD, 0, 0)
call("eglInitialize", display, 0, 0)
call("eglBindAPI", 0x30A2)
call("eglMakeCurrent", display, 0, 0, call("eglCreateContext", display, 0, 0, 0))
call("glClear", 0x4000)
call("glFinish"))"})
                          .trace;
  EXPECT_THAT(operation_lines(trace), ElementsAre("fill 'clear'"));
}

TEST_F(OpenGl, GlxgearsGivesWhatApitraceCounts) {
  REQUIRE_TOOL(on_path("glxgears") && on_path("apitrace") && on_path("xvfb-run"),
               "mesa-utils, apitrace and xvfb");
  expect_what_apitrace_counts({program_path("opengl_escape")}, {"glxgears"});
}

TEST_F(OpenGl, Glmark2GivesWhatApitraceCounts) {
  REQUIRE_TOOL(on_path("glmark2") && on_path("apitrace") && on_path("xvfb-run"),
               "glmark2-x11, apitrace and xvfb");
  expect_what_apitrace_counts({}, {"glmark2", "-s", "160x120", "-b", "build:nframes=20", "-b",
                                   "desktop:nframes=5", "-b", "ideas:nframes=5"});
}

// It compares pixels with those that it expects, and prints how far off they are.
TEST_F(OpenGl, Glmark2DrawsTheSamePixels) {
  REQUIRE_TOOL(on_path("glmark2") && on_path("xvfb-run"), "glmark2-x11 and xvfb");
  const Words command =
      Words{"xvfb-run", "-a"} + on_mesa() +
      Words{"glmark2", "--validate", "-b", "build", "-b", "effect2d", "-b", "bump"};
  const auto [outcome, trace] = record_sound(command);
  EXPECT_THAT(outcome.out, HasSubstr("Validation: Success"));
  EXPECT_EQ(outcome.out, run(command).out);
  EXPECT_EQ(count_of(trace, GpuOpKind::pass), 3);
}

}  // namespace
}  // namespace skein::test
