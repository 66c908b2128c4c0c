#include "capture/vulkan/blocks.hpp"

namespace skein::vulkan {
namespace {

constexpr uint32_t queries_per_slab = queries_per_block * blocks_per_slab;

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
                                        .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT}),
      memory(driver, readable_memory_for(driver, buffer.get())) {
  void* mapped = nullptr;
  check(driver.vk.BindBufferMemory(driver.device, buffer.get(), memory.get(), 0));
  check(driver.vk.MapMemory(driver.device, memory.get(), 0, VK_WHOLE_SIZE, 0, &mapped));
  for (uint32_t i = 0; i < blocks_per_slab; ++i) {
    const uint32_t first = i * queries_per_block;
    blocks[i] = {buffer.get(), first * sizeof(Result), static_cast<const Result*>(mapped) + first};
  }
}

// vkGetQueryPoolResults is no alternative: even without its WAIT flag it can block behind later
// work, and a command buffer that runs again overwrites its queries before the host could read.
void copy_results(const DeviceCalls& vk, VkCommandBuffer commands, const QuerySlab::Block& from,
                  const ResultSlab::Block& to, uint32_t count) {
  vk.CmdCopyQueryPoolResults(
      commands, from.pool, from.first, count, to.buffer, to.offset, sizeof(Result),
      VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
}

}  // namespace skein::vulkan
