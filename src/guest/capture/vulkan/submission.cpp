#include "capture/vulkan/submission.hpp"

#include <algorithm>
#include <utility>

namespace skein::vulkan {
namespace {

constexpr uint32_t range_query_count = 2;  // its start and its end

// Orders the copy out of a stash after the copy into it, and before that of the next run.
void order_transfers(const DeviceCalls& vk, VkCommandBuffer commands) {
  const VkMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT};
  vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0,
                        1, &barrier, 0, nullptr, 0, nullptr);
}

void copy_stash(const DeviceCalls& vk, VkCommandBuffer commands,
                std::span<const ResultBlocks::Lease> from,
                std::span<const ResultBlocks::Lease> to) {
  order_transfers(vk, commands);
  for (size_t i = 0; i < from.size(); ++i) {
    const VkBufferCopy region{from[i]->offset, to[i]->offset, queries_per_block * sizeof(Result)};
    vk.CmdCopyBuffer(commands, from[i]->buffer, to[i]->buffer, 1, &region);
  }
  order_transfers(vk, commands);
}

}  // namespace

Submission::Submission(Stock& stock, VkCommandPool pool, bool host_resets)
    : stock_(stock),
      pool_(pool),
      host_resets_(host_resets),
      fence_(stock.driver, VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}),
      range_queries_(stock.queries.take()),
      range_results_(stock.results.take()),
      opening_(allocate_commands(stock.driver, pool)) {
  const DeviceCalls& vk = stock.driver.vk;
  const QueryBlocks::Block& range = *range_queries_;
  begin_commands(stock.driver, opening_);
  if (!host_resets) vk.CmdResetQueryPool(opening_, range.pool, range.first, range_query_count);
  write_timestamp(vk, opening_, range, 0);
  check(vk.EndCommandBuffer(opening_));
}

VkCommandBuffer Submission::opening() const {
  if (host_resets_) reset_on_host(stock_.driver, *range_queries_, range_query_count);
  return opening_;
}

bool Submission::needs_save_before(const Recording& next) const {
  return would_overwrite(next) && !next.resumes();
}

bool Submission::would_overwrite(const Recording& next) const {
  if (!next.repeatable()) return false;
  const auto is_next = [&](size_t i) { return executions_[i].recording.get() == &next; };
  const auto overwrites = [&](const auto& run) { return would_overwrite(*run.recording); };
  return (next.query_count() > 0 && std::ranges::any_of(unsaved_, is_next)) ||
         std::ranges::any_of(next.secondaries(), overwrites);
}

void Submission::add(std::shared_ptr<const Recording> recording) {
  operation_count_ += recording->operation_count();
  add_execution(std::move(recording), {});
}

void Submission::add_execution(std::shared_ptr<const Recording> recording,
                               std::span<const ResultBlocks::Lease> stash) {
  const Recording& added = *recording;
  if (added.repeatable()) {
    // An earlier run that is still unsaved, and has its timestamps in the same place, never will
    // be.
    std::erase_if(unsaved_, [&](size_t i) {
      return executions_[i].recording == recording && executions_[i].stash.data() == stash.data();
    });
  }
  unsaved_.push_back(executions_.size());
  executions_.push_back({std::move(recording), stash});
  for (const auto& run : added.secondaries()) add_execution(run.recording, run.stash);
}

VkCommandBuffer Submission::save() {
  return record_save(false);
}

VkCommandBuffer Submission::closing() {
  return record_save(true);
}

VkCommandBuffer Submission::record_save(bool closes) {
  const DeviceCalls& vk = stock_.driver.vk;
  if (saves_used_ == saves_.size()) saves_.push_back(allocate_commands(stock_.driver, pool_));
  VkCommandBuffer commands = saves_[saves_used_++];

  // Taken first: a command buffer that a failure left half recorded could not be begun again.
  for (const size_t i : unsaved_) {
    executions_[i].first_block = static_cast<uint32_t>(results_.size());
    for (size_t n = executions_[i].recording->block_count(); n > 0; --n) {
      results_.push_back(stock_.results.take());
    }
  }

  begin_commands(stock_.driver, commands);
  if (closes) write_timestamp(vk, commands, *range_queries_, 1);
  if (!host_resets_) record_copies(commands, closes);
  unsaved_.clear();
  check(vk.EndCommandBuffer(commands));
  return commands;
}

void Submission::record_copies(VkCommandBuffer commands, bool closes) const {
  const DeviceCalls& vk = stock_.driver.vk;
  for (const size_t i : unsaved_) {
    const Execution& execution = executions_[i];
    const auto target = std::span(results_).subspan(execution.first_block);
    if (execution.stash.empty()) {
      execution.recording->save(commands, target);
    } else {
      copy_stash(vk, commands, execution.stash, target);
    }
  }
  if (!closes) return;
  copy_results(vk, commands, *range_queries_, *range_results_, range_query_count, Wait::yes);
  show_to_host(vk, commands);
}

void Submission::read_results() const {
  if (!host_resets_) return;
  read_on_host(stock_.driver, *range_queries_, range_results_->results, range_query_count);
  for (const Execution& execution : executions_) {
    if (execution.first_block == not_saved) continue;
    execution.recording->read(std::span(results_).subspan(execution.first_block));
  }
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
  labels_before.clear();
  operation_count_ = 0;
}

}  // namespace skein::vulkan
