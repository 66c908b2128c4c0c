#include "capture/vulkan/findings.hpp"

#include "recorder/source.hpp"

namespace skein::vulkan {
namespace {

const char* detail_of(Untimed why) {
  switch (why) {
    case Untimed::no_timestamps:
      return "Vulkan operations ran on a queue family that has no timestamps.";
    case Untimed::no_host_reset:
      return "Vulkan operations ran on a queue family without graphics or compute, and Skein could "
             "not turn on the feature that it needs there. Enable hostQueryReset.";
    case Untimed::reused_on_transfer_queue:
      return "Vulkan operations ran on a queue family without graphics or compute, so only their "
             "whole submission is timed. Record them with "
             "VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT to time each.";
    case Untimed::protected_work:
      return "Vulkan operations were protected, and protected work may not be timed.";
    case Untimed::device_group:
      return "Vulkan operations ran on a device group, whose members have separate clocks.";
    case Untimed::unknown_submit_structure:
      return "Vulkan operations were submitted with a pNext structure that may depend on the list "
             "of command buffers, so their batch was left as it was.";
    case Untimed::shared_between_queues:
      return "Vulkan operations were in a command buffer that may run on several queues at once, "
             "so only their whole submission is timed. Record it without "
             "VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT to time each.";
    case Untimed::other_engine:
      return "Vulkan commands coded video, or ran optical flow or a data graph. Those engines are "
             "not timed.";
    case Untimed::overwritten:
      return "Vulkan operations ran again before their timestamps could be saved, as when a "
             "batch repeats a part of a suspended pass. Only the last run is timed.";
    case Untimed::no_result:
      return "Vulkan operations ran, but their start or end gave no timestamp.";
    case Untimed::no_resources:
      return "Vulkan operations ran while the layer was out of host or device memory.";
    case Untimed::device_lost:
      return "Vulkan operations were in flight when the device was lost.";
    case Untimed::not_wanted:
      break;
  }
  return "";
}

}  // namespace

void UntimedTally::report() const {
  for (auto why = static_cast<size_t>(Untimed::no_timestamps); why < counts_.size(); ++why) {
    if (counts_[why] == 0) continue;
    skein_source_finding("gpu_untimed", counts_[why], detail_of(static_cast<Untimed>(why)));
  }
}

void report_unbalanced_label() {
  skein_source_finding("gpu_label_unbalanced", 1,
                       "Vulkan labels were never ended, or ended without a begin. Those left open "
                       "last until the queue's last work, or until 64 more were open.");
}

}  // namespace skein::vulkan
