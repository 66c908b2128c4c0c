#include "collector/sampling/python/snapshot.hpp"

#include <sys/uio.h>

#include <algorithm>
#include <numeric>

#include "collector/sampling/stack_walk.hpp"

namespace skein::collector {

void Snapshot::take(int64_t tid, Plan& plan) {
  constexpr int most_idle_walks = 8;
  constexpr size_t most_blocks = 1024;  // IOV_MAX
  std::erase_if(
      plan, [](Block& block) { return block.is_gone || block.idle_walks++ >= most_idle_walks; });
  if (plan.size() > most_blocks) plan.clear();

  std::vector<iovec> there;
  for (uint64_t end = 0; const Block& block : plan) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in the other process
    if (block.address != end || there.empty())
      there.push_back({reinterpret_cast<void*>(block.address)});
    there.back().iov_len += block_size;
    end = block.address + block_size;
  }
  copies_.resize(plan.size());
  const iovec here = {copies_.data(), copies_.size() * block_size};
  const ssize_t size = plan.empty() ? 0
                                    : process_vm_readv(static_cast<pid_t>(tid), &here, 1,
                                                       there.data(), there.size(), 0);
  // The copying ends at a block that is gone.
  plan.resize(std::max<ssize_t>(size, 0) / block_size);
  copy_of_.resize(plan.size());
  std::iota(copy_of_.begin(), copy_of_.end(), 0);
  tid_ = tid;
  plan_ = &plan;
  last_address_ = no_block;
}

void Snapshot::find(uint64_t address) {
  auto block = std::ranges::lower_bound(*plan_, address, {}, &Block::address);
  const auto number = block - plan_->begin();
  if (block == plan_->end() || block->address != address) {
    block = plan_->insert(block, {address});
    copy_of_.insert(copy_of_.begin() + number, copies_.size());
    // One that cannot be read must not cut the next copying short.
    if (read_memory(tid_, address, copies_.emplace_back()).empty()) block->is_gone = true;
  }
  block->idle_walks = 0;
  last_address_ = address;
  last_copy_ = copy_of_[number];
}

}  // namespace skein::collector
