add_subdirectory(workload)

add_library(vulkan_fault_layer MODULE fault_layer.cpp)
target_link_libraries(vulkan_fault_layer PRIVATE skein_clock)
target_include_directories(vulkan_fault_layer SYSTEM PRIVATE ${Vulkan_INCLUDE_DIRS})
configure_file(fault_layer.json ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/layers/faults.json COPYONLY)

skein_test(vulkan
  SOURCES faults_test.cpp image_test.cpp programs_test.cpp setup.cpp workload_test.cpp
          ${PROJECT_SOURCE_DIR}/src/capture/vulkan/image.cpp
  USES skein_test_trace ${CMAKE_DL_LIBS}
  RUNS skein_cli skein_example skein_vulkan vulkan_fault_layer vulkan_workload)
target_include_directories(vulkan_test SYSTEM PRIVATE ${Vulkan_INCLUDE_DIRS})
