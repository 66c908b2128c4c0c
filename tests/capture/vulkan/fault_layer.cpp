// A layer that goes below Skein's and makes a software driver behave like awkward hardware.
// SKEIN_TEST_FAULTS lists any of:
//
//   clock           the counter has 36 bits that soon wrap, and a period of 2.5 ns that is 100 ppm
//                   off; each timestamp that is copied is printed as "true NANOSECONDS"
//   no_calibration  VK_EXT_calibrated_timestamps is missing
//   khr_names       that extension has only its newer name
//   no_timestamps   timestampValidBits is 0
//   transfer_only   the queue family has neither graphics nor compute
//   two_queues      a device may have a second queue, whose work goes to the first
//   no_query_pools  creating one fails
//   invent:A,B,     the commands A and B exist, and only print which of their arguments arrived
//   one_pool        prints a line if two threads begin command buffers at once
//   device_lost     the fences of all submissions after the first report it
//
// It handles one instance with one device, and at the end prints how they were used.
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "any_command.hpp"
#include "capture/clock/host_clock.hpp"
#include "capture/vulkan/calls.hpp"
#include "capture/vulkan/loader.hpp"

namespace {

using namespace skein::vulkan;

constexpr std::string_view older_name = "VK_EXT_calibrated_timestamps";
constexpr std::string_view newer_name = "VK_KHR_calibrated_timestamps";
constexpr float stated_period = 2.5;
constexpr uint64_t mask = (uint64_t{1} << 36) - 1;

struct Copy {
  std::byte* first;
  uint32_t count;
  VkDeviceSize stride;
  uint64_t submission = 0;
};

struct State {
  VkInstance instance{};
  PFN_vkGetInstanceProcAddr find_instance_function = nullptr;
  PFN_vkGetDeviceProcAddr find_device_function = nullptr;
  std::optional<InstanceCalls> instance_calls;
  std::optional<DeviceCalls> calls;
  int64_t wrap_ns = 0;

  std::mutex mutex;
  std::map<VkBuffer, VkDeviceMemory> memory_of;
  std::map<VkDeviceMemory, void*> address_of;
  std::map<VkCommandBuffer, std::vector<Copy>> copies_in;
  std::deque<Copy> pending;
  uint64_t submissions = 0;
  std::map<VkFence, uint64_t> submission_of;
  VkQueue real_queue{};
  void* second_queue = nullptr;  // its address is a handle, in which the loader puts its table
  int query_pools = 0;
  std::atomic<bool> calibrated = false;
};
State& state = *new State;  // still in use during exit

bool has_fault(std::string_view name) {
  const char* faults = std::getenv("SKEIN_TEST_FAULTS");
  return faults != nullptr && std::string_view(faults).find(name) != std::string_view::npos;
}

// The software drivers' own ticks are CLOCK_MONOTONIC.
uint64_t distort(uint64_t host_ns) {
  const auto since_wrap = static_cast<double>(static_cast<int64_t>(host_ns) - state.wrap_ns);
  return static_cast<int64_t>(since_wrap / (stated_period * (1 + 100e-6))) & mask;
}

// The device has written true timestamps. They are changed before anyone learns that it has.
VkResult on_fence(VkFence fence, VkResult result) {
  if (result != VK_SUCCESS) return result;
  const std::scoped_lock lock(state.mutex);
  const uint64_t finished = state.submission_of[fence];
  if (has_fault("device_lost") && finished > 1) return VK_ERROR_DEVICE_LOST;
  for (; !state.pending.empty() && state.pending.front().submission <= finished;
       state.pending.pop_front()) {
    const Copy& copy = state.pending.front();
    for (uint32_t i = 0; i < copy.count; ++i) {
      auto& ticks = *reinterpret_cast<uint64_t*>(copy.first + i * copy.stride);
      std::printf("true %" PRIu64 "\n", ticks);
      ticks = distort(ticks);
    }
  }
  return result;
}

VkResult wait_for_fences(VkDevice device, uint32_t count, const VkFence* fences, VkBool32 all,
                         uint64_t timeout) {
  return on_fence(*fences, state.calls->WaitForFences(device, count, fences, all, timeout));
}

VkResult get_fence_status(VkDevice device, VkFence fence) {
  return on_fence(fence, state.calls->GetFenceStatus(device, fence));
}

void get_queue(VkDevice device, uint32_t family, uint32_t index, VkQueue* queue) {
  const std::scoped_lock lock(state.mutex);
  state.calls->GetDeviceQueue(device, family, 0, &state.real_queue);
  state.second_queue = *reinterpret_cast<void**>(state.real_queue);
  *queue = index == 0 ? state.real_queue : reinterpret_cast<VkQueue>(&state.second_queue);
}

VkResult submit(VkQueue /*queue*/, uint32_t count, const VkSubmitInfo* batches, VkFence fence) {
  const std::scoped_lock lock(state.mutex);
  if (count != 0) ++state.submissions;
  state.submission_of[fence] = state.submissions;
  for (const VkSubmitInfo& batch : std::span(batches, count)) {
    for (VkCommandBuffer commands : std::span(batch.pCommandBuffers, batch.commandBufferCount)) {
      for (const Copy& copy : state.copies_in[commands]) {
        state.pending.emplace_back(copy).submission = state.submissions;
      }
    }
  }
  return state.calls->QueueSubmit(state.real_queue, count, batches, fence);
}

VkResult begin(VkCommandBuffer commands, const VkCommandBufferBeginInfo* info) {
  if (has_fault("one_pool")) {
    static std::atomic<int> inside = 0;
    if (++inside > 1) std::puts("two threads used the pool");
    usleep(200);
    --inside;
  }
  const std::scoped_lock lock(state.mutex);
  state.copies_in.erase(commands);
  return state.calls->BeginCommandBuffer(commands, info);
}

void copy_results(VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count,
                  VkBuffer buffer, VkDeviceSize offset, VkDeviceSize stride,
                  VkQueryResultFlags flags) {
  if (has_fault("transfer_only")) std::puts("queries were copied");
  const std::scoped_lock lock(state.mutex);
  auto* mapped = static_cast<std::byte*>(state.address_of[state.memory_of[buffer]]);
  if (has_fault("clock")) state.copies_in[commands].push_back({mapped + offset, count, stride});
  state.calls->CmdCopyQueryPoolResults(commands, pool, first, count, buffer, offset, stride, flags);
}

VkResult bind_memory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
  const std::scoped_lock lock(state.mutex);
  state.memory_of[buffer] = memory;
  return state.calls->BindBufferMemory(device, buffer, memory, offset);
}

VkResult map_memory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                    VkMemoryMapFlags flags, void** address) {
  const std::scoped_lock lock(state.mutex);
  const VkResult result = state.calls->MapMemory(device, memory, offset, size, flags, address);
  state.address_of[memory] = *address;
  return result;
}

VkResult read_clock(VkDevice device, uint32_t count, const VkCalibratedTimestampInfoEXT* infos,
                    uint64_t* values, uint64_t* deviation) {
  static const auto next = reinterpret_cast<PFN_vkGetCalibratedTimestampsEXT>(
      state.find_device_function(device, "vkGetCalibratedTimestampsEXT"));
  static const bool distorted = has_fault("clock");
  state.calibrated = true;
  const VkResult result = next(device, count, infos, values, deviation);
  for (uint32_t i = 0; i < count; ++i) {
    if (distorted && infos[i].timeDomain == VK_TIME_DOMAIN_DEVICE_EXT)
      values[i] = distort(values[i]);
  }
  return result;
}

VkResult create_query_pool(VkDevice device, const VkQueryPoolCreateInfo* info,
                           const VkAllocationCallbacks* allocator, VkQueryPool* pool) {
  if (has_fault("no_query_pools")) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  const std::scoped_lock lock(state.mutex);
  ++state.query_pools;
  return state.calls->CreateQueryPool(device, info, allocator, pool);
}

void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties* properties) {
  state.instance_calls->GetPhysicalDeviceProperties(physical, properties);
  if (has_fault("clock")) properties->limits.timestampPeriod = stated_period;
}

void get_families(VkPhysicalDevice physical, uint32_t* count, VkQueueFamilyProperties* families) {
  state.instance_calls->GetPhysicalDeviceQueueFamilyProperties(physical, count, families);
  if (families == nullptr) return;
  if (has_fault("clock")) families->timestampValidBits = 36;
  if (has_fault("no_timestamps")) families->timestampValidBits = 0;
  if (has_fault("transfer_only")) families->queueFlags = VK_QUEUE_TRANSFER_BIT;
  if (has_fault("two_queues")) families->queueCount = 2;
}

VkResult list_extensions(VkPhysicalDevice physical, const char* layer, uint32_t* count,
                         VkExtensionProperties* extensions) {
  const VkResult result =
      state.instance_calls->EnumerateDeviceExtensionProperties(physical, layer, count, extensions);
  if (extensions != nullptr && has_fault("no_calibration")) {
    const auto is_calibration = [](const VkExtensionProperties& each) {
      return std::string_view(each.extensionName).ends_with("_calibrated_timestamps");
    };
    *count = static_cast<uint32_t>(std::remove_if(extensions, extensions + *count, is_calibration) -
                                   extensions);
  }
  for (uint32_t i = 0; extensions != nullptr && has_fault("khr_names") && i < *count; ++i) {
    if (std::string_view(extensions[i].extensionName) == older_name) {
      std::memcpy(extensions[i].extensionName, newer_name.data(), newer_name.size());
    }
  }
  return result;
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* instance) {
  const auto find = state.find_instance_function = take_link(*info).pfnNextGetInstanceProcAddr;
  const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"))(
      info, allocator, instance);
  if (result == VK_SUCCESS) state.instance_calls.emplace(state.instance = *instance, find);
  return result;
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* device) {
  const VkLayerDeviceLink& link = take_link(*info);
  state.find_device_function = link.pfnNextGetDeviceProcAddr;
  VkDeviceQueueCreateInfo one_queue = *info->pQueueCreateInfos;
  one_queue.queueCount = 1;
  VkDeviceCreateInfo changed = *info;
  changed.pQueueCreateInfos = &one_queue;
  std::vector extensions(info->ppEnabledExtensionNames,
                         info->ppEnabledExtensionNames + info->enabledExtensionCount);
  std::ranges::replace(extensions, newer_name, older_name.data());
  changed.ppEnabledExtensionNames = extensions.data();
  const VkResult result = reinterpret_cast<PFN_vkCreateDevice>(link.pfnNextGetInstanceProcAddr(
      state.instance, "vkCreateDevice"))(physical, &changed, allocator, device);
  if (result == VK_SUCCESS) state.calls.emplace(*device, state.find_device_function);
  state.wrap_ns = skein::clock::host_now_ns() + 200'000'000;
  return result;
}

void destroy_device(VkDevice device, const VkAllocationCallbacks* allocator) {
  std::printf("%d query pools\n", state.query_pools);
  if (state.calibrated) std::puts("the clock was read");
  state.calls->DestroyDevice(device, allocator);
}

// W stands for a whole argument, and w for its lower half.
template <size_t... index>
any_command::Pointer invention(std::index_sequence<index...> /*indices*/) {
  return [](VkCommandBuffer /*commands*/, decltype(any_command::argument(index))... arguments) {
    const auto verdict = [](uint64_t got, uint64_t sent) {
      if (got == sent) return 'W';
      return got << 32 == sent << 32 ? 'w' : '-';
    };
    std::puts(std::string{verdict(arguments, any_command::argument(index))...}.c_str());
  };
}

PFN_vkVoidFunction get_device_function(VkDevice device, const char* wanted);
PFN_vkVoidFunction get_instance_function(VkInstance instance, const char* wanted);

PFN_vkVoidFunction find_hook(std::string_view name) {
  const auto erased = [](auto* function) { return reinterpret_cast<PFN_vkVoidFunction>(function); };
  static const auto& hooks = *new std::map<std::string_view, PFN_vkVoidFunction>{
      {"vkGetInstanceProcAddr", erased(get_instance_function)},
      {"vkGetDeviceProcAddr", erased(get_device_function)},
      {"vkCreateInstance", erased(create_instance)},
      {"vkCreateDevice", erased(create_device)},
      {"vkDestroyDevice", erased(destroy_device)},
      {"vkGetPhysicalDeviceProperties", erased(get_properties)},
      {"vkGetPhysicalDeviceQueueFamilyProperties", erased(get_families)},
      {"vkEnumerateDeviceExtensionProperties", erased(list_extensions)},
      {"vkGetCalibratedTimestampsEXT", erased(read_clock)},
      {"vkCreateQueryPool", erased(create_query_pool)},
      {"vkBindBufferMemory", erased(bind_memory)},
      {"vkMapMemory", erased(map_memory)},
      {"vkBeginCommandBuffer", erased(begin)},
      {"vkCmdCopyQueryPoolResults", erased(copy_results)},
      {"vkGetDeviceQueue", erased(get_queue)},
      {"vkQueueSubmit", erased(submit)},
      {"vkWaitForFences", erased(wait_for_fences)},
      {"vkGetFenceStatus", erased(get_fence_status)},
  };
  const auto found = hooks.find(name);
  return found == hooks.end() ? nullptr : found->second;
}

// What the driver calls a function.
std::string drivers_name(std::string name) {
  if (has_fault("khr_names") && name.find("Calibrate") != std::string::npos) {
    name.replace(name.size() - 3, 3, name.ends_with("KHR") ? "EXT" : "KHR");
  }
  return name;
}

PFN_vkVoidFunction get_device_function(VkDevice device, const char* wanted) {
  const std::string name = drivers_name(wanted);
  if (has_fault("invent:") && has_fault(name + ",")) {
    return reinterpret_cast<PFN_vkVoidFunction>(invention(any_command::Indices{}));
  }
  const PFN_vkVoidFunction hook = find_hook(name);
  return hook != nullptr ? hook : state.find_device_function(device, name.c_str());
}

PFN_vkVoidFunction get_instance_function(VkInstance instance, const char* wanted) {
  // The loader looks its own entries up through this function, under their older names.
  const std::string name =
      std::string_view(wanted).ends_with("KHR") ? drivers_name(wanted) : wanted;
  const PFN_vkVoidFunction hook = find_hook(name);
  return hook != nullptr ? hook : state.find_instance_function(instance, name.c_str());
}

}  // namespace

// The manifest gives the loader this name.
extern "C" [[gnu::visibility("default")]] VkResult negotiate(VkNegotiateLayerInterface* interface) {
  interface->pfnGetInstanceProcAddr = get_instance_function;
  interface->pfnGetDeviceProcAddr = get_device_function;
  return VK_SUCCESS;
}
