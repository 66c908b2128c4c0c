set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench/bin)

set(benchmarks zone_cost.cpp mix.cpp collector.cpp cuda.cpp
               memory.cpp long_run.cpp writers.cpp reader.cpp gpu.cpp
               requests.cpp growth.cpp heap.cpp index.cpp python_frames.cpp pytorch.cpp report.cpp
               sampling.cpp view.cpp view_answers.cpp causes.cpp generation.cpp mpi.cpp nsight.cpp)
add_executable(skein-bench command.cpp harness.cpp main.cpp tracers.cpp ${benchmarks})
target_link_libraries(skein-bench PRIVATE skein_base simdjson::simdjson PkgConfig::httplib)
add_dependencies(skein-bench skein_cli skein-io skein_sources)
target_compile_definitions(skein-bench PRIVATE
  "SKEIN_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"" "SKEIN_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")

if(TARGET skein_python_package)
  target_sources(skein-bench PRIVATE python_zone.cpp)
  add_dependencies(skein-bench skein_python_package)
endif()

set(CMAKE_UNITY_BUILD OFF)  # each of these programs is one file
if(NOT SKEIN_BUILD_TESTS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/causes ${PROJECT_BINARY_DIR}/tests/causes)
endif()

add_subdirectory(workloads)
