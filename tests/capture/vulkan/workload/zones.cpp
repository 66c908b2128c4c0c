// vulkan_zones SCENARIO: an engine that instruments itself with <skein/vulkan.hpp>.
#include <skein/vulkan.hpp>

#include <cstdio>
#include <map>
#include <string>

#include "gpu.hpp"

namespace {

using skein::vk::Queue;
using workload::Gpu;

void nested(Gpu& gpu, Queue& zones) {
  const skein::vk::Zone frame = zones.begin("frame");
  gpu.run({gpu.record([&](VkCommandBuffer commands) {
    SKEIN_VULKAN_ZONE(zones, commands, "outer");
    gpu.dispatch(commands, 1);
    SKEIN_VULKAN_ZONE(zones, commands, std::string("inner ") + "one");
    gpu.dispatch(commands, 2);
  })});
  gpu.run({gpu.record_dispatch(3)});
  zones.end(frame);
  gpu.run({gpu.record_dispatch(4)});
}

// Far more zones than there are queries.
template <int way>
void frames(Gpu& gpu, Queue& zones) {
  for (int frame = 0; frame < 300; ++frame) {
    VkCommandBuffer recorded = gpu.record([&](VkCommandBuffer commands) {
      if (way == 0) zones.collect(commands);
      for (int i = 0; i < 40; ++i) SKEIN_VULKAN_ZONE(zones, commands, "step");
    });
    gpu.run({recorded});
    vkFreeCommandBuffers(gpu.device, gpu.pool, 1, &recorded);
    if (way == 1) zones.collect();
    if (way == 2) zones.collect_on_host();
  }
}

// The program holds its queue while it collects.
void held(Gpu& gpu, Queue& zones) {
  VkSemaphore gate = gpu.make_timeline();
  const skein::vk::Zone zone = zones.begin("held");
  gpu.submit({gpu.record_dispatch()}, gate);
  zones.end(zone);
  zones.collect();
  gpu.open(gate);
}

void never_submitted(Gpu& gpu, Queue& zones) {
  gpu.record([&](VkCommandBuffer commands) { SKEIN_VULKAN_ZONE(zones, commands, "thrown away"); });
  gpu.run(
      {gpu.record([&](VkCommandBuffer commands) { SKEIN_VULKAN_ZONE(zones, commands, "ran"); })});
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string_view, void (*)(Gpu&, Queue&)> scenarios{
      {"nested", nested},     {"in_buffer", frames<0>}, {"by_submit", frames<1>},
      {"on_host", frames<2>}, {"held", held},           {"never_submitted", never_submitted}};
  if (argc != 2 || !scenarios.contains(argv[1])) return 2;
  Gpu gpu({.resets_on_host = true});
  {
    const skein::vk::Context context(gpu.instance, gpu.physical, gpu.device, vkGetInstanceProcAddr,
                                     vkGetDeviceProcAddr);
    Queue zones(context, gpu.queue, 0, "main");
    scenarios.at(argv[1])(gpu, zones);
  }
  workload::check(vkQueueWaitIdle(gpu.queue));
  std::printf("%u dispatches\n", gpu.dispatch_count());
}
