if(NOT Vulkan_FOUND)
  message(STATUS "Leaving out the source vulkan: it needs libvulkan-dev")
  return()
endif()
skein_probe(${Vulkan_INCLUDE_DIRS})
skein_error_names(vulkan_errors ${Vulkan_INCLUDE_DIR}/vulkan/vulkan_core.h
                  "^ +(VK_ERROR_[A-Z0-9_]+) = (-[0-9]+)")

skein_source(vulkan
  SOURCES batches.cpp blocks.cpp calibrated_clock.cpp collector.cpp command_buffers.cpp device.cpp
          findings.cpp host_reset.cpp image.cpp labels.cpp layer.cpp names.cpp physical_device.cpp
          queue.cpp recording.cpp reporter.cpp submission.cpp
          hooks/command_buffers.cpp hooks/labels.cpp hooks/lifetime.cpp hooks/memory.cpp
          hooks/objects.cpp hooks/plain_work.cpp hooks/queues.cpp hooks/transfers.cpp
          hooks/work.cpp hooks/zones.cpp
          zones/context.cpp zones/extension.cpp zones/helpers.cpp zones/ledger.cpp
          zones/zone_queue.cpp
  EXPORTS vkNegotiateLoaderLayerInterfaceVersion skein_extension_calls
  USES skein_capture)
target_include_directories(skein_vulkan SYSTEM PRIVATE ${Vulkan_INCLUDE_DIRS})
# A layer calls the next layer, never the loader.
target_compile_definitions(skein_vulkan PRIVATE VK_NO_PROTOTYPES)

# Outside the loader's own search path: only `skein record` makes the layer visible.
set(manifests share/skein/vulkan/implicit_layer.d)
configure_file(manifest.json ${PROJECT_BINARY_DIR}/${manifests}/skein.json COPYONLY)
install(FILES manifest.json DESTINATION ${manifests} RENAME skein.json)
