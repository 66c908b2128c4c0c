#include "capture/vulkan/recording.hpp"

#include <algorithm>
#include <utility>

namespace skein::vulkan {
namespace {

constexpr uint32_t most_label_room = 4096;

auto is_unstashed_run_of(const Recording& secondary) {
  return [&](const Recording::Secondary& run) {
    return run.recording.get() == &secondary && run.stash.empty();
  };
}

}  // namespace

Recording::Recording(Stock& stock, VkCommandBuffer commands, const Use& use)
    : stock_(stock), commands_(commands), use_(use), repeatable_(use.is_simultaneous) {}

void Recording::begin(const Operation& operation) {
  open_.reset();
  Step& step = steps_.emplace_back(Step{operation});
  open_ = steps_.size() - 1;
  is_inline_ = operation.is_inline;
  has_run_out_ = false;
  if (!resumes_) resumes_ = operation.resumes;
  if (operation.resumes) return;
  ++operation_count_;
  if (use_.obstacle) return;
  if (operation.kind == live::GpuOpKind::pass && !operation.is_multiview) {
    while (ready_queries() <= stock_.label_room.load(std::memory_order_relaxed)) add_block();
  }
  step.start = stamp();
}

void Recording::end() {
  const std::optional<size_t> open = std::exchange(open_, std::nullopt);
  if (!open || use_.obstacle) return;
  Step& step = steps_[*open];
  if (!step.operation.suspends) step.end = stamp();
}

void Recording::begin_label(const char* name) {
  add_label(Step::Type::label_begin, label_names_.emplace_front(name).c_str());
}

void Recording::end_label() {
  add_label(Step::Type::label_end, nullptr);
}

// Outside a pass the operations around it give a label its times.
void Recording::add_label(Step::Type type, const char* name) {
  Step& step =
      steps_.emplace_back(Step{.operation = {name}, .type = type, .is_in_pass = is_in_pass()});
  if (!open_ || use_.obstacle || !is_inline_ || steps_[*open_].operation.is_multiview) return;
  if (ready_queries() > 0) {
    step.start = stamp();
  } else if (!std::exchange(has_run_out_, true)) {
    stock_.label_room = std::min(4 * stock_.label_room, most_label_room);
  }
}

bool Recording::needs_stash(const Recording& secondary) const {
  return secondary.repeatable_ && secondary.query_count_ > 0 && !secondary.resumes() && !open_ &&
         std::ranges::any_of(secondaries_, is_unstashed_run_of(secondary));
}

void Recording::stash(const Recording& secondary) {
  std::vector<ResultBlocks::Lease> stash;
  while (stash.size() < secondary.block_count()) stash.push_back(stock_.results.take());
  secondary.save(commands_, stash);
  std::find_if(secondaries_.rbegin(), secondaries_.rend(), is_unstashed_run_of(secondary))->stash =
      std::move(stash);
}

void Recording::execute(std::shared_ptr<const Recording> secondary) {
  engine_work_count_ += secondary->engine_work_count_;
  if (secondary->steps_.empty()) return;
  const Recording& added = *secondaries_.emplace_back(Secondary{std::move(secondary)}).recording;
  try {
    steps_.push_back({.type = Step::Type::secondary});
  } catch (const std::bad_alloc&) {
    secondaries_.pop_back();
    throw;
  }
  repeatable_ = repeatable_ || added.repeatable_;
  if (!resumes_) resumes_ = added.resumes_;
  operation_count_ += added.operation_count_;
}

void Recording::add_block() {
  const QueryBlocks::Block& block = *blocks_.emplace_back(stock_.queries.take());
  const Driver& driver = stock_.driver;
  if (use_.host_resets) {
    reset_on_host(driver, block, queries_per_block);
  } else {
    driver.vk.CmdResetQueryPool(commands_, block.pool, block.first, queries_per_block);
  }
}

uint32_t Recording::stamp() {
  if (ready_queries() == 0) add_block();
  write_timestamp(stock_.driver.vk, commands_, *blocks_[query_count_ / queries_per_block],
                  query_count_ % queries_per_block);
  return query_count_++;
}

uint32_t Recording::queries_in(size_t block) const {
  return std::min(query_count_ - static_cast<uint32_t>(block) * queries_per_block,
                  queries_per_block);
}

void Recording::save(VkCommandBuffer commands, std::span<const ResultBlocks::Lease> results) const {
  for (size_t i = 0; i < block_count(); ++i) {
    copy_results(stock_.driver.vk, commands, *blocks_[i], *results[i], queries_in(i), Wait::yes);
  }
}

void Recording::read(std::span<const ResultBlocks::Lease> results) const {
  for (size_t i = 0; i < block_count(); ++i) {
    read_on_host(stock_.driver, *blocks_[i], results[i]->results, queries_in(i));
  }
}

}  // namespace skein::vulkan
