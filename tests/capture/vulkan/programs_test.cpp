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
    if (!can_load_layer_into_any_program()) {
      GTEST_SKIP() << "the layer needs a sanitizer runtime that cannot be preloaded";
    }
  }

  static Words environment() { return on_driver(lavapipe()) + validated() + sanitizer_runtime(); }
};

// The line that `ffmpeg -f md5` prints, among the validation layer's.
std::string hash_in(const Outcome& outcome) {
  const size_t start = outcome.out.find("MD5=");
  return start == std::string::npos ? "" : outcome.out.substr(start, 36);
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
  EXPECT_THAT(trace.zones_named("vkCreateGraphicsPipelines"), SizeIs(1));
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
  expect_sound_timing(trace);
}

TEST_F(Programs, FfmpegScalesToTheSameHash) {
  REQUIRE_TOOL(on_path("ffmpeg"), "ffmpeg");
  const Words command =
      environment() +
      Words{"sh", "-c",
            "exec ffmpeg -v error -init_hw_device vulkan=v -filter_hw_device v -f lavfi "
            "-i testsrc2=s=320x240:r=30 -frames:v 30 "
            "-vf format=yuv420p,hwupload,scale_vulkan=160:120,hwdownload,format=yuv420p -f md5 -"};
  const Outcome alone = run(command);
  ASSERT_THAT(hash_in(alone), SizeIs(36)) << alone.err;

  const auto [outcome, trace] = record(command);
  EXPECT_EQ(hash_in(outcome), hash_in(alone));
  EXPECT_THAT(validation_messages(outcome), IsSubsetOf(validation_messages(alone)));
  EXPECT_EQ(count_of(trace, GpuOpKind::kernel), 30);
  EXPECT_EQ(count_of(trace, GpuOpKind::copy), 180);
  uint64_t bytes = 0;
  for (const GpuOp& op : trace.events.gpu_ops) bytes += op.bytes;
  EXPECT_EQ(bytes, 30 * (320 * 240 + 160 * 120) * 3 / 2);
  EXPECT_THAT(trace.zones_named("vkQueueSubmit"), SizeIs(94));
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
  expect_sound_timing(trace);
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
  EXPECT_EQ(std::ranges::count(trace.events.marks, MarkKind::frame, &Mark::kind), 60);
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
  expect_sound_timing(trace);
}

}  // namespace
}  // namespace skein::test
