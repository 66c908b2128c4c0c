// vulkan_workload SCENARIO [1.0 | two_queues]
//
// Runs one scenario, and prints how many dispatches the device really ran.
#include <cstdio>
#include <map>
#include <string_view>

#include "scenarios.hpp"

int main(int argc, char** argv) {
  using namespace workload;
  const std::map<std::string_view, void (*)(Gpu&)> scenarios{
      {"kernels", kernels},
      {"transfers", transfers},
      {"passes", passes},
      {"suspended_pass", suspended_pass},
      {"named_shader", named_shader},
      {"one_time_fills", one_time_fills},
      {"labels", labels},
      {"labels_in_pass", labels_in_pass},
      {"unbalanced_labels", unbalanced_labels},
      {"once", once},
      {"resubmit", resubmit},
      {"long_buffer", long_buffer},
      {"simultaneous", simultaneous},
      {"secondaries", secondaries},
      {"signal_later", signal_later},
      {"extended_batch", extended_batch},
      {"protected_batch", protected_batch},
      {"churn", churn},
      {"many_devices", many_devices},
      {"both_queues", both_queues},
      {"exit_undestroyed", exit_undestroyed},
      {"one_queue", one_queue},
      {"exit_suddenly", exit_suddenly},
      {"hang", hang},
      {"signal_mask", signal_mask},
  };
  if (argc < 2 || !scenarios.contains(argv[1])) return 2;
  const std::string_view option = argc > 2 ? argv[2] : "";

  Gpu gpu({.api_version = option == "1.0" ? VK_API_VERSION_1_0 : VK_API_VERSION_1_3,
           .queue_count = option == "two_queues" ? 2U : 1U});
  scenarios.at(argv[1])(gpu);
  check(vkQueueWaitIdle(gpu.queue));
  std::printf("%u dispatches\n", gpu.dispatch_count());
}
