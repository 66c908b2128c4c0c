skein_test(clock SOURCES clock/device_clock_test.cpp USES skein_clock)

include(${PROJECT_SOURCE_DIR}/examples/shaders.cmake)
if(Vulkan_FOUND AND SKEIN_GLSLANG)
  add_subdirectory(vulkan)
else()
  message(STATUS "Leaving out the Vulkan tests: they need libvulkan-dev and glslang-tools")
endif()
