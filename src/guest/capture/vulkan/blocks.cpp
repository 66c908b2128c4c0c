#include "capture/vulkan/blocks.hpp"

#include <algorithm>

namespace skein::vulkan {
namespace {

constexpr uint32_t queries_per_slab = queries_per_block * blocks_per_slab;
constexpr VkQueryResultFlags as_result =
    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT;

// Vulkan promises every plain buffer a type that is visible and coherent. Cached reads are faster.
VkMemoryAllocateInfo readable_memory_for(const Driver& driver, VkBuffer buffer) {
  VkMemoryRequirements needs{};
  driver.vk.GetBufferMemoryRequirements(driver.device, buffer, &needs);
  constexpr VkMemoryPropertyFlags coherent =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  for (const auto wanted : {coherent | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, coherent}) {
    for (uint32_t type = 0; type < driver.memory.memoryTypeCount; ++type) {
      if ((needs.memoryTypeBits >> type & 1) != 0 &&
          (driver.memory.memoryTypes[type].propertyFlags & wanted) == wanted) {
        return {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                .allocationSize = needs.size,
                .memoryTypeIndex = type};
      }
    }
  }
  throw std::runtime_error("no memory that the host can read");
}

}  // namespace

QuerySlab::QuerySlab(const Driver& driver)
    : pool(driver, VkQueryPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                         .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                         .queryCount = queries_per_slab}) {
  for (uint32_t i = 0; i < blocks_per_slab; ++i) blocks[i] = {pool.get(), i * queries_per_block};
}

// Queue families share the buffer without transferring it: none reads what another wrote.
ResultSlab::ResultSlab(const Driver& driver)
    : buffer(driver, VkBufferCreateInfo{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                        .size = queries_per_slab * sizeof(Result),
                                        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                                 VK_BUFFER_USAGE_TRANSFER_DST_BIT}),
      memory(driver, readable_memory_for(driver, buffer.get())) {
  void* mapped = nullptr;
  check(driver.vk.BindBufferMemory(driver.device, buffer.get(), memory.get(), 0));
  check(driver.vk.MapMemory(driver.device, memory.get(), 0, VK_WHOLE_SIZE, 0, &mapped));
  for (uint32_t i = 0; i < blocks_per_slab; ++i) {
    const uint32_t first = i * queries_per_block;
    blocks[i] = {buffer.get(), first * sizeof(Result), static_cast<Result*>(mapped) + first};
  }
}

// A start too is taken once earlier work has drained. At the top of the pipe, an operation would
// be charged for the wait behind its predecessors.
void write_timestamp(const DeviceCalls& vk, VkCommandBuffer commands, const QuerySlab::Block& block,
                     uint32_t query) {
  vk.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, block.pool,
                       block.first + query);
}

// vkGetQueryPoolResults is the last resort: even without its WAIT flag it can block behind later
// work, and a command buffer that runs again overwrites its queries before the host could read.
void copy_results(const DeviceCalls& vk, VkCommandBuffer commands, const QuerySlab::Block& from,
                  const ResultSlab::Block& to, uint32_t count, Wait wait) {
  vk.CmdCopyQueryPoolResults(commands, from.pool, from.first, count, to.buffer, to.offset,
                             sizeof(Result),
                             as_result | (wait == Wait::yes ? VK_QUERY_RESULT_WAIT_BIT : 0));
}

void show_to_host(const DeviceCalls& vk, VkCommandBuffer commands) {
  const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
  vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                        &barrier, 0, nullptr, 0, nullptr);
}

bool can_reset_on_host(const Driver& driver) {
  return driver.vk.ResetQueryPoolEXT != nullptr || driver.vk.ResetQueryPool != nullptr;
}

void reset_on_host(const Driver& driver, const QuerySlab::Block& block, uint32_t count) {
  const DeviceCalls& vk = driver.vk;
  (vk.ResetQueryPoolEXT != nullptr ? vk.ResetQueryPoolEXT : vk.ResetQueryPool)(
      driver.device, block.pool, block.first, count);
}

void read_on_host(const Driver& driver, const QuerySlab::Block& from, Result* to, uint32_t count) {
  std::fill_n(to, count, Result{});
  driver.vk.GetQueryPoolResults(driver.device, from.pool, from.first, count, count * sizeof(Result),
                                to, sizeof(Result), as_result);
}

}  // namespace skein::vulkan
