/* What <skein/vulkan.hpp> is built on: skein_extension("vulkan") gives a skein_vulkan_calls.
 * Later releases only add to the end of that table. */
#ifndef SKEIN_VULKAN_ABI_H
#define SKEIN_VULKAN_ABI_H

#include <skein/abi.h>
#include <vulkan/vulkan_core.h>

/* NOLINTBEGIN(modernize-*): this header is also C. */
typedef struct skein_vulkan_device {
  VkPhysicalDevice physical_device;
  VkDevice device;
  PFN_vkGetPhysicalDeviceProperties get_properties;
  PFN_vkGetPhysicalDeviceMemoryProperties get_memory_properties;
  PFN_vkGetPhysicalDeviceQueueFamilyProperties get_queue_families;
  PFN_vkGetDeviceProcAddr get_device_proc_addr;
  /* Inside a layer, the loader's pfnSetDeviceLoaderData. Null in a program. */
  VkResult(VKAPI_PTR* set_loader_data)(VkDevice device, void* object);
} skein_vulkan_device;

typedef struct skein_vulkan_context skein_vulkan_context;
typedef struct skein_vulkan_queue skein_vulkan_queue;

/* A zone that has begun. Its pool is null if it is not being recorded. */
typedef struct skein_vulkan_zone {
  VkQueryPool pool;
  uint32_t end_query;
} skein_vulkan_zone;

typedef struct skein_vulkan_calls {
  /* These two give null when they fail. */
  skein_vulkan_context* (*create_context)(const skein_vulkan_device* device);
  skein_vulkan_queue* (*create_queue)(skein_vulkan_context* context, VkQueue queue, uint32_t family,
                                      skein_text name);
  void (*destroy_queue)(skein_vulkan_queue* queue);
  void (*destroy_context)(skein_vulkan_context* context);
  void (*rename_queue)(skein_vulkan_queue* queue, skein_text name);

  /* With null `commands`, each of these three submits a command buffer of its own. */
  skein_vulkan_zone (*begin)(skein_vulkan_queue* queue, VkCommandBuffer commands, skein_text name,
                             uint32_t views);
  void (*end)(skein_vulkan_queue* queue, VkCommandBuffer commands, skein_vulkan_zone zone);
  void (*collect)(skein_vulkan_queue* queue, VkCommandBuffer commands);
  void (*collect_on_host)(skein_vulkan_queue* queue);
} skein_vulkan_calls;
/* NOLINTEND(modernize-*) */

#endif
