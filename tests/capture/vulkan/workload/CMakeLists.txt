add_library(vulkan_gpu STATIC gpu.cpp)
target_include_directories(vulkan_gpu PUBLIC .)
target_link_libraries(vulkan_gpu PUBLIC Vulkan::Vulkan Threads::Threads)
skein_shaders(vulkan_gpu spin.comp)

add_executable(vulkan_workload commands.cpp labels.cpp main.cpp process.cpp submits.cpp threads.cpp)
target_link_libraries(vulkan_workload PRIVATE vulkan_gpu)

add_executable(vulkan_by_name by_name.cpp)
target_link_libraries(vulkan_by_name PRIVATE vulkan_gpu)

add_executable(vulkan_zones zones.cpp)
target_link_libraries(vulkan_zones PRIVATE vulkan_gpu skein)
