#include "capture/vulkan/device.hpp"

#include <unistd.h>

#include <utility>

namespace skein::vulkan {
namespace {

PFN_vkGetCalibratedTimestampsEXT clockreader_of(const Device& device) {
  const CalibrationExtension* extension = device.physical.calibration();
  if (extension == nullptr) return nullptr;
  return reinterpret_cast<PFN_vkGetCalibratedTimestampsEXT>(
      device.find(device.driver.device, extension->read_clock));
}

}  // namespace

Device::Device(const Driver& next, PFN_vkGetDeviceProcAddr next_find, PhysicalDevice described)
    : driver(next),
      find(next_find),
      physical(std::move(described)),
      clock(driver.device, physical.source(), clockreader_of(*this), physical.make_clock()),
      creator_(getpid()) {}

void Device::add_queue(VkQueue handle, uint32_t family, uint32_t index) {
  const Queue::Shared shared{physical, command_buffers, stock, clock};
  const std::scoped_lock lock(mutex_);
  queues_.try_emplace(handle, shared, handle, family, index);
}

Queue* Device::find_queue(VkQueue handle) {
  const std::scoped_lock lock(mutex_);
  const auto found = queues_.find(handle);
  return found == queues_.end() ? nullptr : &found->second;
}

void Device::stop_collecting() {
  if (getpid() != creator_) return;  // a forked child has neither the threads nor the device
  const std::scoped_lock lock(mutex_);
  for (auto& [handle, queue] : queues_) queue.stop_collecting();
}

}  // namespace skein::vulkan
