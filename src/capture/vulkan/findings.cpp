#include "capture/vulkan/findings.hpp"

#include <string>

#include "recorder/source.hpp"

namespace skein::vulkan {
namespace {

const char* detail_of(Untimed why) {
  switch (why) {
    case Untimed::no_timestamps:
      return "Vulkan operations ran on a queue family that has no timestamps.";
    case Untimed::transfer_queue:
      return "Vulkan operations ran on a queue family without graphics or compute, which cannot "
             "copy out timestamps. Submit them to a compute queue to time them.";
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
    case Untimed::overwritten:
      return "Vulkan operations ran again before their timestamps could be saved, as when one "
             "command buffer executes the same secondary twice. Only the last run is timed.";
    case Untimed::no_result:
      return "Vulkan operations ran, but their start or end gave no timestamp.";
    case Untimed::no_resources:
      return "Vulkan operations ran while the layer was out of host or device memory.";
    case Untimed::device_lost:
      return "Vulkan operations were in flight when the device was lost.";
  }
  return "";
}

}  // namespace

void UntimedTally::report() const {
  for (size_t why = 0; why < counts_.size(); ++why) {
    if (counts_[why] == 0) continue;
    skein_source_finding("gpu_untimed", counts_[why], detail_of(static_cast<Untimed>(why)));
  }
}

void report_clock_jumps(uint64_t count) {
  if (count == 0) return;
  skein_source_finding("gpu_clock_jump", count,
                       "A Vulkan device's clock jumped or changed its rate against the host's, as "
                       "after a suspend. Times just before may be off by more than the bound.");
}

void report_unseen_work(const char* extension) {
  const std::string detail = std::string("The program enabled ") + extension +
                             ", whose commands are neither timed nor counted.";
  skein_source_finding("gpu_work_unseen", 1, detail.c_str());
}

void report_failure() {
  skein_source_finding("vulkan_layer_failure", 1,
                       "The Vulkan layer could not get memory, a thread or a Vulkan object. "
                       "Operations may lack their names or sizes, or be missing.");
}

}  // namespace skein::vulkan
