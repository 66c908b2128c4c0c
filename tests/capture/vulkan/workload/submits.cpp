#include <unistd.h>

#include <array>

#include "scenarios.hpp"

namespace workload {
namespace {

constexpr VkCommandBufferUsageFlags simultaneous_use = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;

VkSubmitInfo batch_of(const VkCommandBuffer& commands) {
  return {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
          .commandBufferCount = 1,
          .pCommandBuffers = &commands};
}

}  // namespace

void once(Gpu& gpu) {
  gpu.run({gpu.record_dispatch()});
}

// With pauses, so that a clock has time to drift.
void resubmit(Gpu& gpu) {
  VkCommandBuffer commands = gpu.record_dispatch(64);
  for (int i = 0; i < 100; ++i) {
    gpu.run({commands});
    if (i % 10 == 0) usleep(30'000);
  }
}

// More timestamps than one query pool of the layer's holds.
void long_buffer(Gpu& gpu) {
  gpu.run({gpu.record([&](VkCommandBuffer commands) {
    for (int i = 0; i < 2100; ++i) gpu.dispatch(commands, i % 7 + 1);
  })});
}

// Seven runs of one command buffer are pending at once: in one batch, in two, and in two calls.
void simultaneous(Gpu& gpu) {
  VkCommandBuffer commands = gpu.record_dispatch(8, simultaneous_use);
  VkSemaphore gate = gpu.make_timeline();
  gpu.submit({commands, commands, commands}, gate);
  const std::array batches{batch_of(commands), batch_of(commands)};
  check(vkQueueSubmit(gpu.queue, 2, batches.data(), VK_NULL_HANDLE));
  gpu.submit({commands});
  gpu.submit({commands});
  gpu.open(gate);
}

// A secondary of 2 groups runs once in the first primary and twice in the second.
void secondaries(Gpu& gpu) {
  const VkCommandBufferInheritanceInfo outside{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
  VkCommandBuffer secondary = gpu.record(
      [&](VkCommandBuffer commands) { gpu.dispatch(commands, 2); }, simultaneous_use, &outside);
  gpu.run({gpu.record([&](VkCommandBuffer commands) {
             gpu.dispatch(commands, 1);
             vkCmdExecuteCommands(commands, 1, &secondary);
             gpu.dispatch(commands, 3);
           }),
           gpu.record([&](VkCommandBuffer commands) {
             vkCmdExecuteCommands(commands, 1, &secondary);
             gpu.dispatch(commands, 4);
             vkCmdExecuteCommands(commands, 1, &secondary);
           })});
}

// Finished work, then held work, then more calls before the signal that lets it go. Reading the
// finished work's queries in any of those calls would never return on lavapipe.
void signal_later(Gpu& gpu) {
  for (int round = 0; round < 5; ++round) {
    VkSemaphore gate = gpu.make_timeline();
    gpu.run({gpu.record_dispatch()});
    gpu.submit({gpu.record_dispatch()}, gate);
    usleep(20'000);
    gpu.submit({gpu.record_dispatch()});
    gpu.open(gate);
  }
}

// The middle batch has a structure with an array for its command buffers.
void extended_batch(Gpu& gpu) {
  const CommandList commands{gpu.record_dispatch(1), gpu.record_dispatch(2),
                             gpu.record_dispatch(3)};
  const uint32_t first_device = 1;
  const VkDeviceGroupSubmitInfo group{.sType = VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO,
                                      .commandBufferCount = 1,
                                      .pCommandBufferDeviceMasks = &first_device};
  std::array batches{batch_of(commands[0]), batch_of(commands[1]), batch_of(commands[2])};
  batches[1].pNext = &group;
  check(vkQueueSubmit(gpu.queue, 3, batches.data(), VK_NULL_HANDLE));
}

// No software driver has protected memory, or minds being told so.
void protected_batch(Gpu& gpu) {
  VkCommandBuffer commands = gpu.record_dispatch();
  const VkProtectedSubmitInfo protection{VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO, nullptr, VK_TRUE};
  VkSubmitInfo batch = batch_of(commands);
  batch.pNext = &protection;
  check(vkQueueSubmit(gpu.queue, 1, &batch, VK_NULL_HANDLE));
}

// Command buffers go with their pool, or are freed alone, as soon as they have run.
void churn(Gpu& gpu) {
  for (int i = 0; i < 4000; ++i) {
    VkCommandBuffer commands = gpu.record_dispatch();
    gpu.run({commands});
    if (i < 2000) {
      vkDestroyCommandPool(gpu.device, gpu.pool, nullptr);
      gpu.pool = gpu.create_pool();
    } else {
      vkFreeCommandBuffers(gpu.device, gpu.pool, 1, &commands);
    }
  }
}

}  // namespace workload
