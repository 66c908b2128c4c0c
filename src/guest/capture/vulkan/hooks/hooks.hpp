// The functions that replace Vulkan's. Each file in this folder has one table of them.
//
// A hook makes the program's call exactly once and returns its result, whatever else fails.
#pragma once

#include <skein/skein.hpp>

#include <span>

#include "capture/common/errors.hpp"
#include "capture/vulkan/calls.hpp"

namespace skein::vulkan {

struct Hook {
  const char* name;
  PFN_vkVoidFunction function;
};
using Hooks = std::span<const Hook>;

template <class Function>
PFN_vkVoidFunction erase_type(Function* function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

// Checks the signature against Vulkan's, and deduces from it the parameters of a template.
template <class Call>
Hook hook(typename Call::Pointer function) {
  return {Call::name, erase_type(function)};
}

inline void note_failure(skein_id zone, VkResult result) {
  static constexpr auto names = std::to_array<capture::ErrorName>({
#include "generated/vulkan_errors.inc"
  });
  if (result < VK_SUCCESS) capture::note_error(zone, capture::name_of_error(names, result));
}

// Adds an unusual result to the zone of its call, and returns it.
inline VkResult note_result(const ScopedZone& zone, VkResult result) {
  if (result == VK_SUCCESS) return result;
  SKEIN_ZONE_ARGS(zone.id(), arg("result", static_cast<int32_t>(result)));
  note_failure(zone.id(), result);
  return result;
}

Hooks instance_hooks();  // the only ones that are not functions of a device
Hooks device_hooks();
Hooks queue_hooks();
Hooks zone_hooks();
Hooks object_hooks();
Hooks command_buffer_hooks();
Hooks label_hooks();
Hooks memory_hooks();
Hooks work_hooks();
Hooks transfer_hooks();
Hooks plain_work_hooks();

}  // namespace skein::vulkan
