#include "capture/vulkan/batches.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace skein::vulkan {
namespace {

VkCommandBuffer handle_of(VkCommandBuffer entry) {
  return entry;
}

VkCommandBuffer handle_of(const VkCommandBufferSubmitInfo& entry) {
  return entry.commandBuffer;
}

void append(std::vector<VkCommandBuffer>& entries, VkCommandBuffer handle) {
  entries.push_back(handle);
}

void append(std::vector<VkCommandBufferSubmitInfo>& entries, VkCommandBuffer handle) {
  entries.push_back(
      {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = handle});
}

void set_entries(VkSubmitInfo& batch, std::span<const VkCommandBuffer> entries) {
  batch.commandBufferCount = static_cast<uint32_t>(entries.size());
  batch.pCommandBuffers = entries.data();
}

void set_entries(VkSubmitInfo2& batch, std::span<const VkCommandBufferSubmitInfo> entries) {
  batch.commandBufferInfoCount = static_cast<uint32_t>(entries.size());
  batch.pCommandBufferInfos = entries.data();
}

// As numbers, since most are newer than the oldest headers. A test holds them to the registry.
constexpr auto independent_structures = std::to_array<int32_t>({
    VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
    1'000'375'001,  // VkFrameBoundaryEXT
    1'000'460'023,  // VkFrameBoundaryTensorsARM
    1'000'485'001,  // VkAmigoProfilingSubmitInfoSEC
    1'000'505'005,  // VkLatencySubmissionPresentIdNV, of NVIDIA Reflex
    1'000'674'001,  // VkThrottleHintSubmitInfoSEC
});

// A batch is changed only if all of its chain is known not to depend on its command buffers.
std::optional<Untimed> obstacle_in(const void* chain) {
  for (const auto* link = static_cast<const VkBaseInStructure*>(chain); link != nullptr;
       link = link->pNext) {
    int32_t type = 0;
    std::memcpy(&type, &link->sType, sizeof type);
    if (type == VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO) {
      const auto* info = reinterpret_cast<const VkProtectedSubmitInfo*>(link);
      if (info->protectedSubmit != VK_FALSE) return Untimed::protected_work;
    } else if (std::ranges::count(independent_structures, type) == 0) {
      return Untimed::unknown_submit_structure;
    }
  }
  return std::nullopt;
}

std::optional<Untimed> obstacle_of(const VkSubmitInfo& batch) {
  return obstacle_in(batch.pNext);
}

std::optional<Untimed> obstacle_of(const VkSubmitInfo2& batch) {
  if ((batch.flags & VK_SUBMIT_PROTECTED_BIT) != 0) return Untimed::protected_work;
  return obstacle_in(batch.pNext);
}

}  // namespace

template <class Batch>
Batches<Batch>::Batches(std::span<const Batch> original, const CommandBuffers& command_buffers,
                        std::optional<Untimed> obstacle)
    : original_(original), command_buffers_(command_buffers) {
  for (size_t i = 0; i < original.size(); ++i) {
    uint64_t operations = 0;
    bool has_any_step = false;
    for (const Entry& entry : entries_of(original[i])) {
      if (const auto recording = command_buffers.recording_of(handle_of(entry))) {
        operations += recording->operation_count();
        untimed_.add(Untimed::other_engine, recording->engine_work_count());
        has_any_step |= !recording->steps().empty();
      }
    }
    if (const auto why = obstacle ? obstacle : obstacle_of(original[i])) {
      untimed_.add(*why, operations);
    } else if (has_any_step) {
      timed_ += operations;
      chosen_.push_back(i);
    }
  }
}

template <class Batch>
const Batch* Batches<Batch>::instrument(Submission& submission) {
  copies_.assign(original_.begin(), original_.end());
  // The copies point into entries_, so it gets room for the worst case: a save after every entry.
  size_t most = 1;
  for (const size_t index : chosen_) most += 2 * entries_of(original_[index]).size();
  entries_.reserve(most);
  for (const size_t index : chosen_) instrument(index, submission);
  return copies_.data();
}

template <class Batch>
void Batches<Batch>::instrument(size_t index, Submission& submission) {
  const size_t first = entries_.size();
  if (index == chosen_.front()) append(entries_, submission.opening());
  for (const Entry& entry : entries_of(original_[index])) {
    auto recording = command_buffers_.recording_of(handle_of(entry));
    if (recording && !recording->steps().empty()) {
      if (submission.needs_save_before(*recording)) append(entries_, submission.save());
      submission.add(std::move(recording));
    }
    entries_.push_back(entry);
  }
  append(entries_, index == chosen_.back() ? submission.closing() : submission.save());
  set_entries(copies_[index], std::span(entries_).subspan(first));
}

template class Batches<VkSubmitInfo>;
template class Batches<VkSubmitInfo2>;

}  // namespace skein::vulkan
