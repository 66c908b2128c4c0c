#include "capture/vulkan/zones/helpers.hpp"

#include <vector>

namespace skein::vulkan::zones {
namespace {

constexpr size_t most_in_flight = 4096;

}  // namespace

Helpers::Helpers(const Driver& driver, VkQueue queue, uint32_t family)
    : driver_(driver), queue_(queue), pool_(driver, resettable_pool(family)) {}

Helpers::Helper Helpers::take() {
  const DeviceCalls& vk = driver_.vk;
  if (!submitted_.empty() &&
      vk.GetFenceStatus(driver_.device, submitted_.front().fence->get()) == VK_SUCCESS) {
    Helper oldest = std::move(submitted_.front());
    submitted_.pop_front();
    check(vk.ResetFences(driver_.device, 1, &oldest.fence->get()));
    return oldest;
  }
  if (submitted_.size() == most_in_flight) throw std::length_error("too much work in flight");
  return {allocate_commands(driver_, pool_.get()),
          std::make_unique<OwnedFence>(driver_,
                                       VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO})};
}

void Helpers::submit(const std::function<void(VkCommandBuffer)>& record) {
  const Helper& helper = submitted_.emplace_back(take());
  try {
    begin_commands(driver_, helper.commands);
    record(helper.commands);
    check(driver_.vk.EndCommandBuffer(helper.commands));
    const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                             .commandBufferCount = 1,
                             .pCommandBuffers = &helper.commands};
    check(driver_.vk.QueueSubmit(queue_, 1, &batch, helper.fence->get()));
  } catch (const std::exception&) {
    driver_.vk.FreeCommandBuffers(driver_.device, pool_.get(), 1, &helper.commands);
    submitted_.pop_back();
    throw;
  }
}

bool Helpers::wait(uint64_t timeout_ns) const {
  std::vector<VkFence> fences;
  fences.reserve(submitted_.size());
  for (const Helper& helper : submitted_) fences.push_back(helper.fence->get());
  return fences.empty() ||
         driver_.vk.WaitForFences(driver_.device, static_cast<uint32_t>(fences.size()),
                                  fences.data(), VK_TRUE, timeout_ns) != VK_TIMEOUT;
}

}  // namespace skein::vulkan::zones
