#include "capture/vulkan/zones/context.hpp"

#include "capture/vulkan/device.hpp"
#include "capture/vulkan/structures.hpp"

namespace skein::vulkan::zones {
namespace {

Driver driver_of(const skein_vulkan_device& given) {
  Driver driver{given.device, {given.device, given.get_device_proc_addr}, given.set_loader_data};
  given.get_memory_properties(given.physical_device, &driver.memory);
  return driver;
}

// Null unless the extension was enabled.
PFN_vkGetCalibratedTimestampsEXT clock_reader_of(const skein_vulkan_device& given) {
  for (const char* name : {"vkGetCalibratedTimestampsKHR", "vkGetCalibratedTimestampsEXT"}) {
    if (const PFN_vkVoidFunction found = given.get_device_proc_addr(given.device, name)) {
      return reinterpret_cast<PFN_vkGetCalibratedTimestampsEXT>(found);
    }
  }
  return nullptr;
}

}  // namespace

Context::Context(const skein_vulkan_device& given)
    : driver(driver_of(given)),
      families(enumerate<VkQueueFamilyProperties>([&](uint32_t* count, auto items) {
        given.get_queue_families(given.physical_device, count, items);
      })) {
  VkPhysicalDeviceProperties properties{};
  given.get_properties(given.physical_device, &properties);
  name = properties.deviceName;
  // If the layer is recording too, it knows the device better, and both are to show as one.
  Device* in_layer = devices.find(given.device);
  source = {
      "Vulkan", name.c_str(),
      in_layer != nullptr ? in_layer->physical.source().identity : identity_of(properties, {})};

  if (in_layer != nullptr) {
    clock = &in_layer->clock;
    return;
  }
  unsigned valid_bits = 64;
  for (const VkQueueFamilyProperties& family : families) {
    if (family.timestampValidBits != 0)
      valid_bits = std::min(valid_bits, family.timestampValidBits);
  }
  clock = &own_clock.emplace(given.device, source, clock_reader_of(given),
                             clock::DeviceClock(properties.limits.timestampPeriod, valid_bits));
}

}  // namespace skein::vulkan::zones
