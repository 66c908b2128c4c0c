#include "capture/vulkan/submission.hpp"

#include <algorithm>
#include <utility>

namespace skein::vulkan {
namespace {

constexpr uint32_t range_query_count = 2;  // its start and its end

}  // namespace

Submission::Submission(const Supplies& supplies)
    : supplies_(supplies),
      fence_(supplies.driver, VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}),
      range_queries_(supplies.queries.take()),
      range_results_(supplies.results.take()),
      opening_(allocate()) {
  const DeviceCalls& vk = supplies_.driver.vk;
  const QueryBlocks::Block& range = *range_queries_;
  begin(opening_);
  vk.CmdResetQueryPool(opening_, range.pool, range.first, range_query_count);
  vk.CmdWriteTimestamp(opening_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, range.pool, range.first);
  check(vk.EndCommandBuffer(opening_));
}

bool Submission::needs_save_before(const Recording& next) const {
  return would_overwrite(next) && !next.resumes();
}

bool Submission::would_overwrite(const Recording& next) const {
  if (!next.repeatable()) return false;
  const auto is_next = [&](size_t i) { return executions_[i].recording.get() == &next; };
  const auto overwrites = [&](const auto& secondary) { return would_overwrite(*secondary); };
  return std::ranges::any_of(unsaved_, is_next) ||
         std::ranges::any_of(next.secondaries(), overwrites);
}

void Submission::add(std::shared_ptr<const Recording> recording) {
  operation_count_ += recording->operation_count();
  add_execution(std::move(recording));
}

void Submission::add_execution(std::shared_ptr<const Recording> recording) {
  const Recording& added = *recording;
  if (added.repeatable()) {
    // An earlier run that is still unsaved never will be.
    std::erase_if(unsaved_, [&](size_t i) { return executions_[i].recording == recording; });
  }
  unsaved_.push_back(executions_.size());
  executions_.push_back({std::move(recording)});
  for (const auto& secondary : added.secondaries()) add_execution(secondary);
}

VkCommandBuffer Submission::save() {
  return record_save(false);
}

VkCommandBuffer Submission::closing() {
  return record_save(true);
}

VkCommandBuffer Submission::record_save(bool closes) {
  const DeviceCalls& vk = supplies_.driver.vk;
  if (saves_used_ == saves_.size()) saves_.push_back(allocate());
  VkCommandBuffer commands = saves_[saves_used_++];

  // Taken first: a command buffer that a failure left half recorded could not be begun again.
  for (const size_t i : unsaved_) {
    executions_[i].first_block = static_cast<uint32_t>(results_.size());
    for (size_t n = executions_[i].recording->block_count(); n > 0; --n) {
      results_.push_back(supplies_.results.take());
    }
  }

  begin(commands);
  if (closes) {
    const QueryBlocks::Block& range = *range_queries_;
    vk.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, range.pool,
                         range.first + 1);
    copy_results(vk, commands, range, *range_results_, range_query_count);
  }
  for (const size_t i : unsaved_) {
    const Execution& execution = executions_[i];
    execution.recording->save(commands, std::span(results_).subspan(execution.first_block));
  }
  unsaved_.clear();
  if (closes) {
    // A fence alone does not make the device's writes visible to the host.
    const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                  .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                  .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0,
                          1, &barrier, 0, nullptr, 0, nullptr);
  }
  check(vk.EndCommandBuffer(commands));
  return commands;
}

const Result* Submission::result(const Execution& execution, uint32_t query) const {
  if (execution.first_block == not_saved || query == Recording::no_query) return nullptr;
  const ResultBlocks::Block& block = *results_[execution.first_block + query / queries_per_block];
  const Result& found = block.results[query % queries_per_block];
  return found.available() ? &found : nullptr;
}

void Submission::list_timestamps(std::vector<uint64_t>& timestamps) const {
  timestamps.clear();
  for (const Result& limit : std::span(range_results_->results, range_query_count)) {
    if (limit.available()) timestamps.push_back(limit.ticks);
  }
  for (const Execution& execution : executions_) {
    for (uint32_t query = 0; query < execution.recording->query_count(); ++query) {
      if (const Result* found = result(execution, query)) timestamps.push_back(found->ticks);
    }
  }
}

void Submission::clear() {
  saves_used_ = 0;
  executions_.clear();
  unsaved_.clear();
  results_.clear();
  operation_count_ = 0;
}

// Freed with the queue's pool.
VkCommandBuffer Submission::allocate() const {
  const Driver& driver = supplies_.driver;
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = supplies_.commands,
                                         .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                         .commandBufferCount = 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  check(driver.vk.AllocateCommandBuffers(driver.device, &info, &commands));
  // The loader never sees this one, and the layers below need its dispatch pointer.
  check(driver.set_loader_data(driver.device, commands));
  return commands;
}

void Submission::begin(VkCommandBuffer commands) const {
  const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(supplies_.driver.vk.BeginCommandBuffer(commands, &info));
}

}  // namespace skein::vulkan
