// The work behind a skein::vk::Queue, whose header says which threads may call what.
#pragma once

#include "capture/common/ticker.hpp"
#include "capture/vulkan/zones/helpers.hpp"
#include "capture/vulkan/zones/ledger.hpp"

namespace skein::vulkan::zones {

// Null `commands` stand for a helper. Failures throw.
class ZoneQueue {
 public:
  ZoneQueue(Context& context, VkQueue queue, uint32_t family, std::string name);

  void rename(std::string name);
  skein_vulkan_zone begin(VkCommandBuffer commands, std::string name, uint32_t views);
  void end(VkCommandBuffer commands, skein_vulkan_zone zone);
  void collect(VkCommandBuffer commands);
  void collect_on_host();

  // Reports the last zones. False if the device may still be using its objects.
  bool close();

 private:
  [[nodiscard]] bool can_submit() const {
    return queue_ != VK_NULL_HANDLE && family_ < context_.families.size();
  }
  void record(VkCommandBuffer commands, const std::function<void(VkCommandBuffer)>& recorder);
  // `first` goes before the harvest.
  void submit_harvest(const std::function<void(VkCommandBuffer)>& first);
  void report_finished();

  Context& context_;
  VkQueue queue_;
  uint32_t family_;
  bool has_timestamps_ = true;
  bool can_harvest_ = true;
  std::optional<Helpers> helpers_;
  Ledger ledger_;

  std::mutex name_mutex_;
  std::string name_;
  uint64_t number_;
  bool has_layers_name_ = false;
  capture::Ticker ticker_;
};

}  // namespace skein::vulkan::zones
