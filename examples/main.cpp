// A small video pipeline, to be run as `skein record -- skein-example`.
//
// A camera thread draws frames, the main thread filters them on the GPU, and a checker thread
// computes the same on the CPU. The CPU side is instrumented by hand. The Vulkan code in gpu.cpp is
// not: Skein's layer records it unchanged.
#include <skein/skein.hpp>

#include <cstdio>
#include <thread>

#include "channel.hpp"
#include "gpu.hpp"
#include "image.hpp"

namespace example {
namespace {

constexpr int frame_count = 60;

struct Frame {
  int number = 0;
  int blur_passes = 0;
  skein_id latency = 0;  // an async zone, from the camera to the checker
  skein_id filtered_by = 0;
  Image scene;
  Image edges;
};

void run_camera(Channel<Frame>& out) {
  SKEIN_THREAD_NAME("camera");
  for (int number = 0; number < frame_count; ++number) {
    // The occasional slow frame that an average would hide.
    const bool key_frame = number % 20 == 10;
    if (key_frame) SKEIN_MARK("key frame", skein::arg("frame", number));
    out.send({.number = number,
              .blur_passes = key_frame ? 13 : 3,
              .latency = SKEIN_ASYNC_BEGIN("frame latency", skein::arg("frame", number)),
              .scene = draw_scene(number)});
  }
}

void filter(Gpu& gpu, Frame& frame) {
  const skein::ScopedZone zone(SKEIN_ZONE_BEGIN("filter on the GPU",
                                                skein::arg("frame", frame.number),
                                                skein::arg("blur_passes", frame.blur_passes)));
  frame.edges = gpu.filter(frame.scene, frame.blur_passes);
  frame.filtered_by = zone.id();
}

bool is_right(const Frame& frame) {
  const skein::ScopedZone zone(SKEIN_ZONE_BEGIN("check", skein::arg("frame", frame.number)));
  SKEIN_LINK(frame.filtered_by, zone.id());
  Image expected = frame.scene;
  for (int pass = 0; pass < frame.blur_passes; ++pass) expected = blur(expected);
  const bool right = find_edges(expected) == frame.edges;
  SKEIN_ZONE_ARGS(zone.id(), skein::arg("right", right));
  return right;
}

int run_checker(Channel<Frame>& in) {
  SKEIN_THREAD_NAME("checker");
  int right = 0;
  for (int i = 0; i < frame_count; ++i) {
    const Frame frame = in.receive();
    if (is_right(frame)) ++right;
    SKEIN_ASYNC_END(frame.latency);
  }
  return right;
}

int run() {
  SKEIN_THREAD_NAME("filter");
  const skein_id start_up = SKEIN_ZONE_BEGIN("start Vulkan");
  Gpu gpu;
  SKEIN_ZONE_END(start_up);
  SKEIN_MESSAGE("filtering on " + gpu.name());

  Channel<Frame> drawn("frames to filter");
  Channel<Frame> filtered("frames to check");
  int right = 0;
  std::thread camera([&] { run_camera(drawn); });
  std::thread checker([&] { right = run_checker(filtered); });
  for (int i = 0; i < frame_count; ++i) {
    Frame frame = drawn.receive();
    filter(gpu, frame);
    filtered.send(std::move(frame));
    SKEIN_FRAME();
  }
  camera.join();
  checker.join();

  std::printf("%d of %d frames filtered correctly on %s\n", right, frame_count, gpu.name().c_str());
  return right == frame_count ? 0 : 1;
}

}  // namespace
}  // namespace example

int main(int argc, char** /*argv*/) {
  if (argc > 1) {
    std::fputs("usage: skein record -- skein-example\n", stderr);
    return 2;
  }
  return example::run();
}
