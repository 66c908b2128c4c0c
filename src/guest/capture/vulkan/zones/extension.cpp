// The table of <skein/vulkan_abi.h>.
#include <skein/vulkan_abi.h>

#include "capture/vulkan/findings.hpp"
#include "capture/vulkan/zones/zone_queue.hpp"

// NOLINTBEGIN(readability-identifier-naming): the C header's names
struct skein_vulkan_context : skein::vulkan::zones::Context {
  using Context::Context;
};

struct skein_vulkan_queue : skein::vulkan::zones::ZoneQueue {
  skein_vulkan_queue(skein_vulkan_context& own_context, auto... rest)
      : ZoneQueue(own_context, std::move(rest)...), context(own_context) {}

  skein_vulkan_context& context;
};
// NOLINTEND(readability-identifier-naming)

namespace {

using skein::capture::guarded;

std::string string_of(skein_text text) {
  return {text.data, text.size};
}

skein_vulkan_context* create_context(const skein_vulkan_device* device) {
  skein_vulkan_context* context = nullptr;
  guarded([&] { context = new skein_vulkan_context(*device); });
  return context;
}

skein_vulkan_queue* create_queue(skein_vulkan_context* context, VkQueue handle, uint32_t family,
                                 skein_text name) {
  skein_vulkan_queue* queue = nullptr;
  guarded([&] { queue = new skein_vulkan_queue(*context, handle, family, string_of(name)); });
  return queue;
}

// Objects that a stuck queue still holds are leaked: destroying them could crash the driver.
void destroy_queue(skein_vulkan_queue* queue) {
  bool is_idle = false;
  guarded([&] { is_idle = queue->close(); });
  if (is_idle) {
    delete queue;
  } else {
    queue->context.is_in_use = true;
  }
}

void destroy_context(skein_vulkan_context* context) {
  if (!context->is_in_use) delete context;
}

void rename_queue(skein_vulkan_queue* queue, skein_text name) {
  guarded([&] { queue->rename(string_of(name)); });
}

skein_vulkan_zone begin(skein_vulkan_queue* queue, VkCommandBuffer commands, skein_text name,
                        uint32_t views) {
  skein_vulkan_zone zone{};
  guarded([&] { zone = queue->begin(commands, string_of(name), views); });
  return zone;
}

void end(skein_vulkan_queue* queue, VkCommandBuffer commands, skein_vulkan_zone zone) {
  guarded([&] { queue->end(commands, zone); });
}

void collect(skein_vulkan_queue* queue, VkCommandBuffer commands) {
  guarded([&] { queue->collect(commands); });
}

void collect_on_host(skein_vulkan_queue* queue) {
  guarded([&] { queue->collect_on_host(); });
}

}  // namespace

extern "C" SKEIN_API const skein_vulkan_calls skein_extension_calls = {
    create_context, create_queue, destroy_queue, destroy_context, rename_queue,
    begin,          end,          collect,       collect_on_host};
