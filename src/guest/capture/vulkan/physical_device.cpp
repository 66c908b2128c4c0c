#include "capture/vulkan/physical_device.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "capture/common/hash.hpp"
#include "capture/vulkan/structures.hpp"

namespace skein::vulkan {
namespace {

constexpr std::array<CalibrationExtension, 2> calibration_extensions{{
    {"VK_EXT_calibrated_timestamps", "vkGetPhysicalDeviceCalibrateableTimeDomainsEXT",
     "vkGetCalibratedTimestampsEXT"},
    {"VK_KHR_calibrated_timestamps", "vkGetPhysicalDeviceCalibrateableTimeDomainsKHR",
     "vkGetCalibratedTimestampsKHR"},
}};

using Offer = std::vector<VkExtensionProperties>;

bool is_in(const Offer& offered, std::string_view name) {
  return std::ranges::any_of(
      offered, [&](const VkExtensionProperties& each) { return each.extensionName == name; });
}

const CalibrationExtension* find_calibration(const Instance& instance, VkPhysicalDevice handle,
                                             const Offer& offered) {
  for (const CalibrationExtension& extension : calibration_extensions) {
    if (!is_in(offered, extension.name)) continue;
    const auto list = reinterpret_cast<PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT>(
        instance.find(instance.handle, extension.list_domains));
    if (list == nullptr) continue;
    const auto domains = enumerate<VkTimeDomainEXT>(
        [&](uint32_t* count, VkTimeDomainEXT* items) { list(handle, count, items); });
    if (std::ranges::count(domains, VK_TIME_DOMAIN_DEVICE_EXT) != 0) return &extension;
  }
  return nullptr;
}

VkPhysicalDeviceIDProperties ids_of(const Instance& instance, VkPhysicalDevice handle,
                                    const VkPhysicalDeviceProperties& properties) {
  VkPhysicalDeviceIDProperties ids{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
  const auto get = instance.api_version >= VK_API_VERSION_1_1
                       ? instance.vk.GetPhysicalDeviceProperties2
                       : instance.vk.GetPhysicalDeviceProperties2KHR;
  if (get != nullptr && properties.apiVersion >= VK_API_VERSION_1_1) get(handle, &all);
  return ids;
}

const char* role_of(VkQueueFlags flags) {
  if ((flags & VK_QUEUE_GRAPHICS_BIT) != 0) return "graphics";
  if ((flags & VK_QUEUE_COMPUTE_BIT) != 0) return "compute";
  return (flags & VK_QUEUE_TRANSFER_BIT) != 0 ? "transfer" : "other";
}

std::optional<Untimed> obstacle_of(const VkQueueFamilyProperties& family,
                                   const VkDeviceCreateInfo& info) {
  const auto* group = find_in_chain<VkDeviceGroupDeviceCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
  if (group != nullptr && group->physicalDeviceCount > 1) return Untimed::device_group;
  if (family.timestampValidBits == 0) return Untimed::no_timestamps;
  return std::nullopt;
}

}  // namespace

uint64_t identity_of(const VkPhysicalDeviceProperties& properties,
                     const VkPhysicalDeviceIDProperties& ids) {
  capture::Hash hash;
  hash.add(properties.vendorID);
  hash.add(properties.deviceID);
  hash.add(ids.deviceUUID, sizeof ids.deviceUUID);
  return hash.value();
}

PhysicalDevice::PhysicalDevice(const Instance& instance, VkPhysicalDevice handle,
                               const VkDeviceCreateInfo& info) {
  const Offer offered = enumerate<VkExtensionProperties>([&](uint32_t* count, auto items) {
    instance.vk.EnumerateDeviceExtensionProperties(handle, nullptr, count, items);
  });
  calibration_ = find_calibration(instance, handle, offered);
  has_host_reset_extension_ = is_in(offered, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME);

  VkPhysicalDeviceProperties properties{};
  instance.vk.GetPhysicalDeviceProperties(handle, &properties);
  name_ = properties.deviceName;
  identity_ = identity_of(properties, ids_of(instance, handle, properties));
  is_1_2_ = std::min(instance.api_version, properties.apiVersion) >= VK_API_VERSION_1_2;
  period_ns_ = properties.limits.timestampPeriod;
  describe_families(instance, handle, info);
}

bool PhysicalDevice::needs_host_reset() const {
  return std::ranges::any_of(families_, [](const QueueFamily& each) {
    return each.host_resets && each.queue_count > 0 && !each.obstacle;
  });
}

void PhysicalDevice::do_without_host_reset() {
  for (QueueFamily& each : families_) {
    if (each.host_resets && !each.obstacle) each.obstacle = Untimed::no_host_reset;
  }
}

void PhysicalDevice::describe_families(const Instance& instance, VkPhysicalDevice handle,
                                       const VkDeviceCreateInfo& info) {
  const auto offered = enumerate<VkQueueFamilyProperties>([&](uint32_t* count, auto items) {
    instance.vk.GetPhysicalDeviceQueueFamilyProperties(handle, count, items);
  });
  for (const VkQueueFamilyProperties& each : offered) {
    families_.push_back(
        {role_of(each.queueFlags), obstacle_of(each, info), !can_copy_queries(each)});
  }
  for (const auto& queues : std::span(info.pQueueCreateInfos, info.queueCreateInfoCount)) {
    QueueFamily& used = families_.at(queues.queueFamilyIndex);
    used.queue_count += queues.queueCount;
    if (used.obstacle) continue;
    valid_bits_ = std::min(valid_bits_, offered[queues.queueFamilyIndex].timestampValidBits);
  }
}

}  // namespace skein::vulkan
