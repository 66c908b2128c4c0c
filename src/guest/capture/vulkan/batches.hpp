// Adds the layer's command buffers to a copy of the batches of one submit call.
//
//   the program's   [A B] [C]
//   submitted       [opening A B save] [C closing]
//
// A save belongs to the batch whose timestamps it copies. When the program learns that a batch has
// finished, and runs its command buffers again, the copy has finished too.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "capture/vulkan/command_buffers.hpp"
#include "capture/vulkan/submission.hpp"

namespace skein::vulkan {

inline std::span<const VkCommandBuffer> entries_of(const VkSubmitInfo& batch) {
  return {batch.pCommandBuffers, batch.commandBufferCount};
}

inline std::span<const VkCommandBufferSubmitInfo> entries_of(const VkSubmitInfo2& batch) {
  return {batch.pCommandBufferInfos, batch.commandBufferInfoCount};
}

// `Batch` is VkSubmitInfo or VkSubmitInfo2.
template <class Batch>
class Batches {
 public:
  // `obstacle` is why nothing on this queue can be timed, if so.
  Batches(std::span<const Batch> original, const CommandBuffers& command_buffers,
          std::optional<Untimed> obstacle);

  // The operations in batches that can be timed, and those in the others.
  [[nodiscard]] uint64_t timed() const { return timed_; }
  [[nodiscard]] const UntimedTally& untimed() const { return untimed_; }

  // Whether those have operations or labels.
  [[nodiscard]] bool has_steps() const { return !chosen_.empty(); }

  // Needs has_steps(). The result is valid while this object lives.
  const Batch* instrument(Submission& submission);

 private:
  using Entry = typename decltype(entries_of(Batch()))::value_type;

  void instrument(size_t index, Submission& submission);

  std::span<const Batch> original_;
  const CommandBuffers& command_buffers_;
  uint64_t timed_ = 0;
  UntimedTally untimed_;
  std::vector<size_t> chosen_;  // the batches to time
  std::vector<Batch> copies_;
  std::vector<Entry> entries_;
};

extern template class Batches<VkSubmitInfo>;
extern template class Batches<VkSubmitInfo2>;

}  // namespace skein::vulkan
