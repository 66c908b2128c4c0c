// Whole programs that know nothing of the layer. The counts are those that gfxreconstruct gives.
#include <algorithm>

#include "setup.hpp"
#include "support/scratch.hpp"

namespace skein::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSubsetOf;
using testing::SizeIs;

class Programs : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(!lavapipe().empty(), "lavapipe");
    REQUIRE_TOOL(has_validation(), "vulkan-validationlayers");
  }

  // Checks that recording changes neither the hash nor what validation says.
  static Trace record_like_alone(const Words& command, bool is_repeatable = true) {
    const Outcome alone = run(command);
    EXPECT_THAT(md5_in(alone), SizeIs(36)) << alone.err;
    Recording recording = record(command);
    if (is_repeatable) {
      EXPECT_EQ(md5_in(recording.outcome), md5_in(alone));
    }
    EXPECT_THAT(validation_messages(recording.outcome), IsSubsetOf(validation_messages(alone)));
    EXPECT_THAT(recording.trace.finding_lines(), IsEmpty());
    expect_sound_timing(recording.trace);
    return std::move(recording.trace);
  }

  // For programs that draw, and are not themselves free of validation's messages.
  static Trace record_on_screen(const Words& command) {
    const Words whole = Words{"xvfb-run", "-a"} + environment() + command;
    Recording recording = record(whole);
    EXPECT_EQ(recording.outcome.status, 0) << recording.outcome.err;
    // mpv gets this one as it ends, in some runs, with or without Skein.
    const Words own =
        validation_messages(run(whole)) + Words{"VUID-vkDestroySemaphore-semaphore-01137"};
    EXPECT_THAT(validation_messages(recording.outcome), IsSubsetOf(own));
    expect_sound_timing(recording.trace);
    return std::move(recording.trace);
  }

  static Words environment() { return on_driver(lavapipe()) + validated() + sanitizer_runtime(); }
};

Words ffmpeg_with(const std::string& filter) {
  return {"sh", "-c",
          "exec ffmpeg -v error -init_hw_device vulkan=v -filter_hw_device v -f lavfi "
          "-i testsrc2=s=320x240:r=30 -frames:v 30 -vf format=yuv420p,hwupload," +
              filter + ",hwdownload,format=yuv420p -f md5 -"};
}

size_t frames_of(const Trace& trace) {
  return std::ranges::count(trace.events.marks, MarkKind::frame, &Mark::kind);
}

size_t submits_of(const Trace& trace) {
  return trace.zones_named("vkQueueSubmit").size() + trace.zones_named("vkQueueSubmit2").size();
}

TEST_F(Programs, VkcubeGivesAPassForEachFrame) {
  REQUIRE_TOOL(on_path("vkcube") && on_path("xvfb-run"), "vulkan-tools and xvfb");
  const auto [outcome, trace] =
      record(Words{"xvfb-run", "-a"} + environment() + Words{"vkcube", "--c", "100"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(validation_messages(outcome), IsEmpty()) << outcome.out;
  EXPECT_EQ(count_of(trace, GpuOpKind::pass), 100);
  EXPECT_THAT(trace.zones_named("vkQueueSubmit"), SizeIs(101));
  EXPECT_THAT(trace.zones_named("vkAcquireNextImageKHR"), SizeIs(100));
  EXPECT_THAT(trace.zones_named("vkQueuePresentKHR"), SizeIs(100));
  EXPECT_EQ(frames_of(trace), 100);
  EXPECT_THAT(trace.zones_named("vkCreateGraphicsPipelines"), SizeIs(1));
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
  expect_sound_timing(trace);
}

TEST_F(Programs, VkcubeRunsOnSwiftShader) {
  REQUIRE_TOOL(on_path("vkcube") && on_path("xvfb-run") && !swiftshader().empty(), "SwiftShader");
  const auto [outcome, trace] =
      record(Words{"xvfb-run", "-a"} + on_driver(swiftshader()) + validated() +
             sanitizer_runtime() + Words{"vkcube", "--c", "100"});
  EXPECT_THAT(validation_messages(outcome), IsEmpty()) << outcome.out;
  EXPECT_EQ(count_of(trace, GpuOpKind::pass), 100);
  EXPECT_EQ(frames_of(trace), 100);
  expect_sound_timing(trace);
}

// On SwiftShader its hash differs from run to run, also without Skein.
TEST_F(Programs, FfmpegScalesToTheSameHash) {
  REQUIRE_TOOL(on_path("ffmpeg") && !swiftshader().empty(), "ffmpeg and SwiftShader");
  for (const std::string& driver : {lavapipe(), swiftshader()}) {
    const Trace trace = record_like_alone(
        on_driver(driver) + validated() + sanitizer_runtime() + ffmpeg_with("scale_vulkan=160:120"),
        driver == lavapipe());
    EXPECT_EQ(count_of(trace, GpuOpKind::kernel), 30);
    EXPECT_EQ(count_of(trace, GpuOpKind::copy), 180);
    uint64_t bytes = 0;
    for (const GpuOp& op : trace.events.gpu_ops) bytes += op.bytes;
    EXPECT_EQ(bytes, 30 * (320 * 240 + 160 * 120) * 3 / 2);
    EXPECT_EQ(submits_of(trace), 94);
  }
}

// It has labels, and timestamps of its own.
TEST_F(Programs, LibplaceboRendersToTheSameHash) {
  REQUIRE_TOOL(on_path("ffmpeg"), "ffmpeg");
  const Trace trace = record_like_alone(environment() + ffmpeg_with("libplacebo=w=160:h=120"));
  EXPECT_EQ(submits_of(trace), 543);
  EXPECT_EQ(count_of(trace, GpuOpKind::pass), 300);
  EXPECT_EQ(count_of(trace, GpuOpKind::copy), 189);
  EXPECT_EQ(std::ranges::count(trace.events.gpu_ranges, GpuRangeKind::label, &GpuRange::kind), 489);
}

TEST_F(Programs, MpvPresentsEachFrame) {
  REQUIRE_TOOL(on_path("mpv") && on_path("xvfb-run"), "mpv and xvfb");
  const Trace once = record(on_driver(lavapipe()) + workload({"once"})).trace;
  const Trace trace = record_on_screen({"mpv", "--no-config", "--vo=gpu", "--gpu-api=vulkan",
                                        "--gpu-context=x11vk", "--untimed", "--frames=30",
                                        "--vulkan-device=" + once.catalog.devices.begin()->name,
                                        "av://lavfi:testsrc2=s=320x240"});
  // On a busy machine it draws a frame again when its window is exposed.
  EXPECT_GE(frames_of(trace), 30);
  EXPECT_EQ(frames_of(trace), trace.zones_named("vkQueuePresentKHR").size());
  EXPECT_GE(submits_of(trace), 90);
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
}

TEST_F(Programs, OpenGlOnZinkGivesItsRenderings) {
  REQUIRE_TOOL(on_path("glmark2") && on_path("xvfb-run"), "glmark2-x11 and xvfb");
  // With its threads, Zink may present to a window that glmark2 has closed, also without Skein.
  const Trace trace = record_on_screen({"GALLIUM_THREAD=0", "LIBGL_ALWAYS_SOFTWARE=1",
                                        "MESA_LOADER_DRIVER_OVERRIDE=zink", "GALLIUM_DRIVER=zink",
                                        "glmark2", "-s", "320x240", "-b", "build:nframes=100"});
  EXPECT_EQ(count_of(trace, GpuOpKind::pass), 101);
  EXPECT_EQ(frames_of(trace), 100);
  EXPECT_EQ(submits_of(trace), 201);
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
}

TEST_F(Programs, TheExampleChecksItselfAndShowsEveryKindOfEvent) {
  const auto [outcome, trace] = record(environment() + Words{in_build("bin/skein-example")});
  EXPECT_THAT(outcome.out, HasSubstr("60 of 60 frames"));
  EXPECT_THAT(validation_messages(outcome), IsEmpty()) << outcome.out;
  EXPECT_EQ(count_of(trace, GpuOpKind::kernel), trace.zones_named("blur on the CPU").size() + 60);
  EXPECT_EQ(count_of(trace, GpuOpKind::copy), 120);
  EXPECT_THAT(trace.events.async_zones, SizeIs(60));
  EXPECT_THAT(trace.events.links, SizeIs(60));
  EXPECT_THAT(trace.events.counters, SizeIs(240));
  EXPECT_EQ(frames_of(trace), 60);
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
  expect_sound_timing(trace);
}

}  // namespace
}  // namespace skein::test
