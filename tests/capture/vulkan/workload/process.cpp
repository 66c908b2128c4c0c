#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "scenarios.hpp"

namespace workload {

// Exits the moment that 20 submissions have finished, and with one more that never can.
void exit_undestroyed(Gpu& gpu) {
  VkCommandBuffer commands = gpu.record_dispatch();
  VkCommandBuffer held = gpu.record_dispatch();
  VkSemaphore gate = gpu.make_timeline();
  gpu.run({commands});
  if (fork() == 0) std::exit(0);  // runs the exit handlers without the layer's thread
  wait(nullptr);
  for (int i = 1; i < 20; ++i) gpu.run({commands});
  gpu.submit({held}, gate);
  std::exit(0);
}

void exit_suddenly(Gpu& gpu) {
  VkCommandBuffer commands = gpu.record_dispatch();
  for (int i = 0; i < 20; ++i) gpu.run({commands});
  _exit(0);
}

// One submission finishes and the next never starts.
void hang(Gpu& gpu) {
  gpu.run({gpu.record_dispatch()});
  gpu.submit({gpu.record_dispatch()}, gpu.make_timeline());
  std::printf("%d is waiting\n", getpid());
  std::fflush(stdout);
  check(vkQueueWaitIdle(gpu.queue));
}

// Prints which signals this thread and the layer's block.
void signal_mask(Gpu& gpu) {
  once(gpu);
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream status(task.path() / "status");
    std::string line;
    std::getline(status, line);
    const bool ours = line.ends_with("skein-vulkan");
    if (!ours && task.path().filename() != std::to_string(getpid())) continue;
    while (std::getline(status, line)) {
      if (line.starts_with("SigBlk:")) {
        std::printf("%s %s\n", ours ? "layer" : "main", line.substr(line.size() - 8).c_str());
      }
    }
  }
}

}  // namespace workload
