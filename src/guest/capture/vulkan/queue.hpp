// One of the program's queues, and the path of a submit call through it.
#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "capture/vulkan/collector.hpp"
#include "capture/vulkan/command_buffers.hpp"
#include "capture/vulkan/physical_device.hpp"

namespace skein::vulkan {

// For source::Queue.
uint64_t new_queue_number();

class Queue {
 public:
  // What a device shares among its queues.
  struct Shared {
    const PhysicalDevice& physical;
    const CommandBuffers& command_buffers;
    Stock& stock;
    CalibratedClock& clock;
  };

  template <class Batch>
  using SubmitCall = VkResult (*)(VkQueue, uint32_t, const Batch*, VkFence);

  Queue(const Shared& shared, VkQueue handle, uint32_t family, uint32_t index);

  // Makes the program's call through `next`, with timing added wherever that is possible.
  // `Batch` is VkSubmitInfo or VkSubmitInfo2.
  template <class Batch>
  VkResult submit(SubmitCall<Batch> next, std::span<const Batch> original, VkFence fence,
                  skein_id zone);

  // A null `name` ends the innermost label.
  void add_label(const char* name);

  [[nodiscard]] const source::Queue& source() const { return source_; }

  // See Collector::stop().
  void stop_collecting();

 private:
  Collector& collector();
  Collector::List take_submission();
  void follow(Collector::List& submission, bool has_our_fence);

  Shared shared_;
  VkQueue handle_;
  uint32_t family_;
  std::string name_;
  source::Queue source_;

  // A queue of VK_KHR_internally_synchronized_queues takes submits from several threads at once.
  // Ours share a command pool, and are collected in the order in which they were made.
  std::mutex submit_mutex_;
  // For what follows. The program may exit, or add a label, while another thread submits.
  std::mutex mutex_;
  // Both are made on first use: many queues never get work.
  std::optional<OwnedCommandPool> command_pool_;
  std::optional<Collector> collector_;
  size_t submission_count_ = 0;
};

}  // namespace skein::vulkan
