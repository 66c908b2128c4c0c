// workload-vulkan none|self ROUNDS KERNELS GROUPS: records, submits and awaits a command buffer in
// each round. With `self` it takes the layer's timestamps: around the whole, and each dispatch.
#include <cinttypes>
#include <cstdio>
#include <string>

#include "gpu.hpp"

int main(int argc, char** argv) {
  using workload::check;
  if (argc != 5) return 2;
  const bool times_itself = std::string_view(argv[1]) == "self";
  const uint64_t rounds = std::stoull(argv[2]);
  const uint32_t kernels = std::stoi(argv[3]);
  const uint32_t groups = std::stoi(argv[4]);

  workload::Gpu gpu;
  VkPipeline kernel = gpu.make_kernel(100);
  const uint32_t queries = 2 * kernels + 2;
  const VkQueryPoolCreateInfo info{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0,
                                   VK_QUERY_TYPE_TIMESTAMP, queries};
  VkQueryPool pool{};
  check(vkCreateQueryPool(gpu.device, &info, nullptr, &pool));
  std::vector<uint64_t> ticks(queries);
  uint64_t total = 0;

  for (uint64_t round = 0; round < rounds; ++round) {
    VkCommandBuffer recorded = gpu.record(
        [&](VkCommandBuffer commands) {
          uint32_t next = 0;
          const auto stamp = [&] {
            if (times_itself)
              vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, next++);
          };
          if (times_itself) vkCmdResetQueryPool(commands, pool, 0, queries);
          stamp();
          gpu.bind(commands, kernel);
          for (uint32_t i = 0; i < kernels; ++i) {
            stamp();
            vkCmdDispatch(commands, groups, 1, 1);
            stamp();
            workload::barrier(commands);
          }
          stamp();
        },
        VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    gpu.run({recorded});
    vkFreeCommandBuffers(gpu.device, gpu.pool, 1, &recorded);
    if (!times_itself) continue;
    check(vkGetQueryPoolResults(gpu.device, pool, 0, queries, queries * sizeof(uint64_t),
                                ticks.data(), sizeof(uint64_t), VK_QUERY_RESULT_64_BIT));
    total += ticks.back() - ticks.front();
  }
  vkDestroyQueryPool(gpu.device, pool, nullptr);
  std::printf("%" PRIu64 " ticks\n", total);
  return gpu.dispatch_count() == rounds * kernels ? 0 : 1;
}
