add_subdirectory(causes)
add_subdirectory(server)

add_executable(skein-example-words word_index.cpp)
target_compile_options(skein-example-words PRIVATE -g)
target_link_libraries(skein-example-words PRIVATE Threads::Threads)

include(shaders.cmake)
if(NOT Vulkan_FOUND OR NOT SKEIN_GLSLANG)
  message(STATUS "Leaving out the example: it needs libvulkan-dev and glslang-tools")
  return()
endif()

add_executable(skein_example gpu.cpp image.cpp main.cpp)
target_link_libraries(skein_example PRIVATE skein::skein Vulkan::Vulkan Threads::Threads)
set_target_properties(skein_example PROPERTIES OUTPUT_NAME skein-example)
skein_shaders(skein_example blur.comp edges.comp)

foreach(verb read write)
  add_executable(skein-${verb}-trace ${verb}_trace.cpp)
  target_link_libraries(skein-${verb}-trace PRIVATE skein::io)
endforeach()
