// An engine that was instrumented for Tracy, and knows nothing of Skein.
#include <vulkan/vulkan.h>

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <thread>
#include <tracy/Tracy.hpp>
#include <tracy/TracyVulkan.hpp>

#include "gpu.hpp"

extern "C" int decode_audio(int samples);

namespace {

using namespace std::chrono_literals;

TracyLockableN(std::mutex, world_mutex, "world");
TracyLockable(std::recursive_mutex, script_mutex);
TracySharedLockable(std::shared_mutex, assets_mutex);

int simulate(int frame) {
  ZoneScoped;
  ZoneValue(frame);
  {
    ZoneScopedNC("physics", tracy::Color::Red);
    ZoneText("rigid bodies", 5);
    ZoneNameF("step %d", frame);
  }
  ZoneNamedN(skipped, "skipped", false);
  [[maybe_unused]] const std::string script = "script " + std::to_string(frame);
  ZoneTransientN(transient, script.c_str(), true);
  const std::scoped_lock outer(script_mutex);
  const std::scoped_lock inner(script_mutex);
  TracyPlot("bodies", int64_t{10} * frame);
  return frame + decode_audio(frame);
}

// The other thread keeps the lock for 30 ms after this one has come for it.
void contend() {
  std::atomic<int> stage = 0;
  const std::jthread loader([&] {
    tracy::SetThreadName("loader");
    const std::shared_lock<SharedLockableBase(std::shared_mutex)> reading(assets_mutex);
    const std::unique_lock<LockableBase(std::mutex)> lock(world_mutex);
    LockMark(world_mutex);
    stage = 1;
    while (stage != 2) std::this_thread::yield();
    std::this_thread::sleep_for(30ms);
  });
  while (stage != 1) std::this_thread::yield();
  const std::shared_lock reading(assets_mutex);
  stage = 2;
  const std::scoped_lock lock(world_mutex);
}

void run_frames(workload::Gpu& gpu) {
  [[maybe_unused]] VkCommandBuffer spare = gpu.record([](VkCommandBuffer) {});
  // NOLINTBEGIN(modernize-use-auto): as in Tracy's manual
#ifdef TRACY_VK_USE_SYMBOL_TABLE
  TracyVkCtx context = TracyVkContext(gpu.instance, gpu.physical, gpu.device, gpu.queue, spare,
                                      vkGetInstanceProcAddr, vkGetDeviceProcAddr);
#else
  [[maybe_unused]] TracyVkCtx context = TracyVkContext(gpu.physical, gpu.device, gpu.queue, spare);
#endif
  // NOLINTEND(modernize-use-auto)
  TracyVkContextName(context, "render", 6);
  int sum = 0;
  for (int frame = 1; frame <= 2; ++frame) {
    FrameMarkStart("tick");
    sum += simulate(frame);
    FrameMarkEnd("tick");
    gpu.run({gpu.record([&](VkCommandBuffer commands) {
      {
        TracyVkZone(context, commands, "lighting");
        gpu.dispatch(commands, frame);
      }
      TracyVkCollect(context, commands);
    })});
    FrameMark;
  }
#ifdef HAS_MANUAL_SCOPES
  // As Vulkan's validation layers time a submission.
  static constexpr tracy::SourceLocationData place = {"submission", TracyFunction, TracyFile,
                                                      TracyLine, 0};
  std::optional<tracy::VkCtxManualScope> scope;
  gpu.run({gpu.record([&](VkCommandBuffer commands) {
    scope = tracy::VkCtxManualScope(context, &place, commands, true);
  })});
  gpu.run({gpu.record([&](VkCommandBuffer commands) { scope->CloseScope(commands); })});
#endif
  TracyVkDestroy(context);
  std::printf("sum %d, %u dispatches\n", sum, gpu.dispatch_count());
}

}  // namespace

int main() {
#ifdef TRACY_MANUAL_LIFETIME
  TracyMessageL("too early");
  tracy::StartupProfiler();
#endif
  workload::Gpu gpu;
  TracyMessage("level one", 5);
  TracyAllocN(&gpu, 640, "meshes");
  contend();
  run_frames(gpu);
  TracyFreeN(&gpu, "meshes");
#ifdef TRACY_MANUAL_LIFETIME
  tracy::ShutdownProfiler();
  simulate(3);
#endif
}
