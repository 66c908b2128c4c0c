// What the layer learns about a physical device as the program creates a device on it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "capture/clock/device_clock.hpp"
#include "capture/vulkan/findings.hpp"
#include "capture/vulkan/instance.hpp"
#include "recorder/source.hpp"

namespace skein::vulkan {

struct QueueFamily {
  const char* role;                 // "graphics"
  std::optional<Untimed> obstacle;  // why its work cannot be timed, if so
  // It can write timestamps, but only the host can reset and read them.
  bool host_resets = false;
  uint32_t queue_count = 0;  // how many the program created
};

inline bool can_copy_queries(const VkQueueFamilyProperties& family) {
  return (family.queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) != 0;
}

// The UUID tells two cards of one model apart. It is zero where it is unknown.
uint64_t identity_of(const VkPhysicalDeviceProperties& properties,
                     const VkPhysicalDeviceIDProperties& ids);

// An extension that reads the device's clock. KHR and EXT differ only in their names.
struct CalibrationExtension {
  const char* name;
  const char* list_domains;
  const char* read_clock;
};

class PhysicalDevice {
 public:
  PhysicalDevice(const Instance& instance, VkPhysicalDevice handle, const VkDeviceCreateInfo& info);

  // Valid while this object lives and stays in place.
  [[nodiscard]] source::Device source() const { return {"Vulkan", name_.c_str(), identity_}; }
  [[nodiscard]] const QueueFamily& family(uint32_t index) const { return families_[index]; }
  [[nodiscard]] clock::DeviceClock make_clock() const { return {period_ns_, valid_bits_}; }
  // Null if the device has none.
  [[nodiscard]] const CalibrationExtension* calibration() const { return calibration_; }

  [[nodiscard]] bool needs_host_reset() const;
  [[nodiscard]] bool has_host_reset_extension() const { return has_host_reset_extension_; }
  [[nodiscard]] bool has_host_reset() const { return has_host_reset_extension_ || is_1_2_; }
  void do_without_host_reset();

 private:
  void describe_families(const Instance& instance, VkPhysicalDevice handle,
                         const VkDeviceCreateInfo& info);

  std::string name_;
  uint64_t identity_ = 0;
  double period_ns_ = 0;
  unsigned valid_bits_ = 64;  // the fewest among the timed families, which share one counter
  std::vector<QueueFamily> families_;
  const CalibrationExtension* calibration_ = nullptr;
  bool has_host_reset_extension_ = false;
  bool is_1_2_ = false;
};

}  // namespace skein::vulkan
