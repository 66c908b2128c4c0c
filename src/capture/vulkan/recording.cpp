#include "capture/vulkan/recording.hpp"

#include <algorithm>
#include <utility>

namespace skein::vulkan {

Recording::Recording(const Driver& driver, QueryBlocks& queries, VkCommandBuffer commands,
                     std::optional<Untimed> obstacle, bool simultaneous_use)
    : driver_(driver),
      queries_(queries),
      commands_(commands),
      obstacle_(obstacle),
      repeatable_(simultaneous_use) {}

void Recording::begin(const Operation& operation) {
  open_ = false;
  Step& step = steps_.emplace_back(Step{operation});
  open_ = true;
  if (operation.resumes) return;
  ++operation_count_;
  if (!obstacle_) step.start = stamp();
}

void Recording::end() {
  if (!std::exchange(open_, false) || obstacle_) return;
  Step& step = steps_.back();
  if (!step.operation.suspends) step.end = stamp();
}

void Recording::execute(std::shared_ptr<const Recording> secondary) {
  // Those that run inside a pass have no steps, so the pass stays the last step.
  if (secondary->steps_.empty()) return;
  const Recording& added = *secondaries_.emplace_back(std::move(secondary));
  try {
    steps_.push_back({.executes = true});
  } catch (const std::bad_alloc&) {
    secondaries_.pop_back();
    throw;
  }
  repeatable_ = repeatable_ || added.repeatable_;
  operation_count_ += added.operation_count_;
}

uint32_t Recording::stamp() {
  const uint32_t place = query_count_ % queries_per_block;
  if (place == 0) blocks_.push_back(queries_.take());
  const QueryBlocks::Block& block = *blocks_.back();
  if (place == 0) {
    driver_.vk.CmdResetQueryPool(commands_, block.pool, block.first, queries_per_block);
  }
  // A start too is taken once earlier work has drained. At the top of the pipe, an operation would
  // be charged for the wait behind its predecessors.
  driver_.vk.CmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, block.pool,
                               block.first + place);
  return query_count_++;
}

void Recording::save(VkCommandBuffer commands, std::span<const ResultBlocks::Lease> results) const {
  for (uint32_t i = 0; i < blocks_.size(); ++i) {
    const uint32_t count = std::min(query_count_ - i * queries_per_block, queries_per_block);
    copy_results(driver_.vk, commands, *blocks_[i], *results[i], count);
  }
}

bool Recording::resumes() const {
  if (steps_.empty()) return false;
  const Step& first = steps_.front();
  return first.executes ? secondaries_.front()->resumes() : first.operation.resumes;
}

}  // namespace skein::vulkan
