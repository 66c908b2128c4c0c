// Written against the first release, and never edited: the C++ API, and that under Tracy's names.
#include <skein/mutex.hpp>
#include <skein/new.hpp>
#include <skein/request.hpp>
#include <skein/skein.hpp>
#include <tracy/Tracy.hpp>

#include <chrono>
#include <iostream>
#include <thread>
#include <vector>

#if __has_include(<vulkan/vulkan_core.h>)
#include <skein/vulkan.hpp>

static_assert(sizeof(skein_vulkan_device) == 56 && sizeof(skein_vulkan_zone) == 16);
static_assert(offsetof(skein_vulkan_calls, collect_on_host) == 64);

// It only has to compile and link.
// NOLINTNEXTLINE(misc-use-internal-linkage)
void draw(VkInstance instance, VkPhysicalDevice physical_device, VkDevice device, VkQueue handle,
          VkCommandBuffer commands) {
  const skein::vk::Context context(instance, physical_device, device, nullptr, nullptr);
  skein::vk::Queue queue(context, handle, 0, "graphics");
  queue.rename("main");
  const skein::vk::Zone whole = queue.begin("submission");
  { SKEIN_VULKAN_ZONE(queue, commands, "scoped"); }
  queue.end(commands, queue.begin(commands, "by hand", 2));
  queue.end(whole);
  queue.collect(commands);
  queue.collect();
  queue.collect_on_host();
}
#endif

namespace {

int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void compute(const skein::RequestTrace& request) {
  SKEIN_THREAD_NAME(std::string("worker"));
  SKEIN_BATCH_SCOPE(skein::create_batch("resnet", {{request.get(), 1}}));
  SKEIN_ACTIVITY_AT(request, SKEIN_COMPUTE_START, now_ns());
  {
    ZoneScopedN("from Tracy");
    ZoneValue(7);
    TracyPlot("depth", int64_t{3});
  }
  SKEIN_CUSTOM_AT(request, "HALFWAY", now_ns());
  SKEIN_ACTIVITY(request, SKEIN_COMPUTE_END);
}

}  // namespace

int main() {
  const skein::ScopedZone zone(SKEIN_ZONE_BEGIN("serve", skein::arg("port", 8000)));
  SKEIN_ZONE_ARGS(zone.id(), skein::arg("name", std::string("demo")), skein::arg("tls", false));
  skein::Mutex<> queue_lock("queue");
  skein::SharedMutex<> models_lock("models");
  const std::scoped_lock holding(queue_lock);
  const std::shared_lock sharing(models_lock);

  const skein::RequestTrace request = skein::RequestTrace::begin("pipeline", 2);
  request.set_caller_id("call-2");
  request.set_context("context");
  SKEIN_ACTIVITY(request, SKEIN_REQUEST_START);
  const skein::RequestTrace step = request.child("unknown");
  step.set_model("resnet", 1);
  std::thread(compute, step).join();
  SKEIN_ACTIVITY(request, SKEIN_REQUEST_END);
  skein::RequestTrace::begin("pipeline", 2, {}).cancel();

  std::cout << static_cast<bool>(step) << ' ' << step.id() << " in " << step.parent_id() << ": "
            << step.model() << ' ' << step.version() << ", " << step.caller_id() << ", "
            << request.context() << ", level " << step.level() << ", " << step.traceparent().size()
            << '\n';
}
