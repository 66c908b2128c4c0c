# One program for each tracer.
function(skein_workload tracer)
  add_executable(workload-${tracer} ${tracer}.cpp)
  target_link_libraries(workload-${tracer} PRIVATE ${ARGN})
  add_dependencies(skein-bench workload-${tracer})
endfunction()

skein_workload(none)
skein_workload(unmodified Threads::Threads)
skein_workload(counter)
skein_workload(skein skein::skein)
skein_workload(growth skein::skein)
skein_workload(needle skein::skein)
skein_workload(requests skein::skein)
skein_workload(tokens skein::skein)

skein_workload(heap)
target_compile_options(workload-heap PRIVATE -fomit-frame-pointer)
add_executable(workload-heap-frame-pointers heap.cpp)
target_compile_options(workload-heap-frame-pointers PRIVATE -fno-omit-frame-pointer)
add_dependencies(skein-bench workload-heap-frame-pointers)

# For the benchmark of the writers.
find_package(nlohmann_json REQUIRED)
skein_workload(launches skein::io)
skein_workload(nlohmann nlohmann_json::nlohmann_json)
skein_workload(sqlite SQLite::SQLite3)

# For the benchmark of the reader.
skein_workload(kineto fmt::fmt)

# For the benchmarks of the GPU sources.
include(${PROJECT_SOURCE_DIR}/examples/shaders.cmake)
if(Vulkan_FOUND AND SKEIN_GLSLANG)
  if(NOT TARGET vulkan_gpu)
    add_subdirectory(${PROJECT_SOURCE_DIR}/tests/capture/vulkan/workload shared EXCLUDE_FROM_ALL)
  endif()
  skein_workload(vulkan vulkan_gpu)
endif()
find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  skein_workload(opencl OpenCL::OpenCL)
  target_compile_definitions(workload-opencl PRIVATE CL_TARGET_OPENCL_VERSION=120)
endif()

pkg_check_modules(mpi QUIET IMPORTED_TARGET mpi-c)
if(mpi_FOUND)
  skein_workload(mpi PkgConfig::mpi)
  target_compile_definitions(workload-mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()

pkg_check_modules(lttng QUIET IMPORTED_TARGET lttng-ust>=2.13)
if(lttng_FOUND)
  skein_workload(lttng PkgConfig::lttng)
  target_include_directories(workload-lttng PRIVATE .)
endif()

if(TRACY_LIBRARY AND TRACY_INCLUDE_DIR)
  skein_workload(tracy ${TRACY_LIBRARY})
  target_include_directories(workload-tracy SYSTEM PRIVATE ${TRACY_INCLUDE_DIR})
  target_compile_definitions(workload-tracy PRIVATE TRACY_ENABLE)
endif()
