// vulkan_by_name WORD...: makes one submit for each word. A number is the type of a structure that
// goes with a dispatch. Anything else is a list of commands, with commas between them.
#include <sys/mman.h>

#include <array>
#include <cctype>
#include <span>
#include <sstream>

#include "../any_command.hpp"
#include "gpu.hpp"

namespace {

using namespace workload;

template <size_t... index>
void call(PFN_vkVoidFunction command, VkCommandBuffer buffer, std::index_sequence<index...>) {
  reinterpret_cast<any_command::Pointer>(command)(buffer, any_command::argument(index)...);
}

void run_commands(const Gpu& gpu, const char* names) {
  gpu.run({gpu.record([&](VkCommandBuffer buffer) {
    std::istringstream list(names);
    for (std::string name; std::getline(list, name, ',');) {
      call(vkGetDeviceProcAddr(gpu.device, name.c_str()), buffer, any_command::Indices{});
    }
  })});
}

void run_with_structure(const Gpu& gpu, int32_t type) {
  alignas(8) const std::array<int32_t, 32> structure{type};
  VkCommandBuffer commands = gpu.record_dispatch();
  const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .pNext = &structure,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
  check(vkQueueSubmit(gpu.queue, 1, &batch, VK_NULL_HANDLE));
}

}  // namespace

int main(int argc, char** argv) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (mmap(reinterpret_cast<void*>(any_command::zeros), 1 << 20, PROT_READ,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED) {
    return 2;
  }
  const Gpu gpu;
  for (const char* word : std::span(argv + 1, argc - 1)) {
    std::isdigit(*word) != 0 ? run_with_structure(gpu, std::stoi(word)) : run_commands(gpu, word);
  }
}
