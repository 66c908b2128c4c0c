add_executable(vulkan_workload commands.cpp gpu.cpp main.cpp process.cpp submits.cpp)
target_link_libraries(vulkan_workload PRIVATE Vulkan::Vulkan)
skein_shaders(vulkan_workload spin.comp)
