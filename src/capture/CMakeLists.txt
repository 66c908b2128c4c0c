add_subdirectory(clock)

find_package(Vulkan QUIET)
if(Vulkan_FOUND)
  add_subdirectory(vulkan)
else()
  message(STATUS "Leaving out the Vulkan layer: it needs libvulkan-dev")
endif()
