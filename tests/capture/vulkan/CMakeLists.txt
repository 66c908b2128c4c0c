add_subdirectory(workload)

foreach(layer fault_layer zones_layer)
  add_library(vulkan_${layer} MODULE ${layer}.cpp)
  target_link_libraries(vulkan_${layer} PRIVATE skein_clock)
  target_include_directories(vulkan_${layer} SYSTEM PRIVATE ${Vulkan_INCLUDE_DIRS})
endforeach()
target_link_libraries(vulkan_zones_layer PRIVATE skein)
configure_file(fault_layer.json ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/layers/faults.json COPYONLY)
configure_file(zones_layer.json ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/zones/zones.json COPYONLY)

# They call commands through one type of pointer, on purpose.
if(SKEIN_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  target_compile_options(vulkan_by_name PRIVATE -fno-sanitize=function)
  target_compile_options(vulkan_fault_layer PRIVATE -fno-sanitize=function)
endif()

skein_test_library(vulkan SOURCES setup.cpp USES skein_test_capture)

skein_test(vulkan
  SOURCES faults_test.cpp image_test.cpp programs_test.cpp registry_test.cpp workload_test.cpp
          zones_test.cpp
          ${PROJECT_SOURCE_DIR}/src/guest/capture/vulkan/image.cpp
  USES skein_test_vulkan
  RUNS skein_example vulkan_by_name vulkan_fault_layer vulkan_workload vulkan_zones
       vulkan_zones_layer)
target_include_directories(vulkan_test SYSTEM PRIVATE ${Vulkan_INCLUDE_DIRS})
