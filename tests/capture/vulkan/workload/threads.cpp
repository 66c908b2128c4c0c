#include <thread>
#include <vector>

#include "scenarios.hpp"

namespace workload {

// Each of four threads makes two instances, one after the other.
void many_devices(Gpu& /*gpu*/) {
  std::vector<std::jthread> threads;
  for (uint32_t groups = 1; groups <= 4; ++groups) {
    threads.emplace_back([groups] {
      for (int life = 0; life < 2; ++life) {
        const Gpu own;
        for (int i = 0; i < 25; ++i) own.run({own.record_dispatch(groups)});
      }
    });
  }
}

namespace {

void submit_from_two_threads(Gpu& gpu, uint32_t queues) {
  const CommandList buffers = {gpu.record_dispatch(1), gpu.record_dispatch(2)};
  std::vector<std::jthread> threads;
  for (const uint32_t index : {0, 1}) {
    threads.emplace_back([&, index] {
      VkQueue queue{};
      vkGetDeviceQueue(gpu.device, 0, index % queues, &queue);
      const VkFenceCreateInfo info{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
      VkFence fence{};
      check(vkCreateFence(gpu.device, &info, nullptr, &fence));
      const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &buffers[index]};
      for (int i = 0; i < 200; ++i) {
        check(vkQueueSubmit(queue, 1, &batch, fence));
        check(vkWaitForFences(gpu.device, 1, &fence, VK_TRUE, UINT64_MAX));
        check(vkResetFences(gpu.device, 1, &fence));
      }
      vkDestroyFence(gpu.device, fence, nullptr);
    });
  }
}

}  // namespace

void both_queues(Gpu& gpu) {
  submit_from_two_threads(gpu, 2);
}

// As VK_KHR_internally_synchronized_queues allows.
void one_queue(Gpu& gpu) {
  submit_from_two_threads(gpu, 1);
}

}  // namespace workload
