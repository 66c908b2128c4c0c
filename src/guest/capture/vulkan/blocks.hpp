// Timestamp queries, and the mapped memory that they are copied to, lent out in blocks.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "capture/vulkan/driver.hpp"

namespace skein::vulkan {

constexpr uint32_t queries_per_block = 64;
constexpr uint32_t blocks_per_slab = 64;

struct QuerySlab {
  struct Block {
    VkQueryPool pool;
    uint32_t first;
  };

  explicit QuerySlab(const Driver& driver);

  OwnedQueryPool pool;
  std::array<Block, blocks_per_slab> blocks{};
};

// One query as vkCmdCopyQueryPoolResults writes it.
struct Result {
  uint64_t ticks;
  uint64_t availability;

  [[nodiscard]] bool available() const { return availability != 0; }  // SwiftShader writes 2
};

struct ResultSlab {
  struct Block {
    VkBuffer buffer;
    VkDeviceSize offset;
    Result* results;
  };

  explicit ResultSlab(const Driver& driver);

  OwnedBuffer buffer;
  OwnedMemory memory;
  std::array<Block, blocks_per_slab> blocks{};
};

// Thread-safe. Grows to the most blocks that were ever out at once, and must outlive its leases.
template <class Slab>
class BlockPool {
 public:
  using Block = typename Slab::Block;

  struct GiveBack {
    BlockPool* pool;

    void operator()(const Block* block) const {
      const std::scoped_lock lock(pool->mutex_);
      pool->free_.push_back(block);
    }
  };
  using Lease = std::unique_ptr<const Block, GiveBack>;

  explicit BlockPool(const Driver& driver) : driver_(driver) {}

  Lease take() {
    const std::scoped_lock lock(mutex_);
    if (free_.empty()) {
      free_.reserve((slabs_.size() + 1) * blocks_per_slab);  // so that giving back cannot fail
      for (const Block& block : slabs_.emplace_back(driver_).blocks) free_.push_back(&block);
    }
    const Block* block = free_.back();
    free_.pop_back();
    return Lease(block, GiveBack{this});
  }

 private:
  const Driver& driver_;
  std::mutex mutex_;
  std::deque<Slab> slabs_;
  std::vector<const Block*> free_;
};

using QueryBlocks = BlockPool<QuerySlab>;
using ResultBlocks = BlockPool<ResultSlab>;

void write_timestamp(const DeviceCalls& vk, VkCommandBuffer commands, const QuerySlab::Block& block,
                     uint32_t query);

// Whether the device waits for each query, which must then be written earlier on the same queue.
enum class Wait : bool { no, yes };

// Records a copy of a block's first `count` queries.
void copy_results(const DeviceCalls& vk, VkCommandBuffer commands, const QuerySlab::Block& from,
                  const ResultSlab::Block& to, uint32_t count, Wait wait);
// Neither a fence nor an event alone makes the copies before it visible to the host.
void show_to_host(const DeviceCalls& vk, VkCommandBuffer commands);

// For queues that can neither reset nor copy queries. The reset needs the feature hostQueryReset.
bool can_reset_on_host(const Driver& driver);
void reset_on_host(const Driver& driver, const QuerySlab::Block& block, uint32_t count);
void read_on_host(const Driver& driver, const QuerySlab::Block& from, Result* to, uint32_t count);

}  // namespace skein::vulkan
