cmake_minimum_required(VERSION 3.22)
project(skein VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A tracing profiler for programs that use CPUs and GPUs")

option(SKEIN_BUILD_TOOLS "Build all, and not only libskein" ${PROJECT_IS_TOP_LEVEL})
option(SKEIN_BUILD_TESTS "Build the tests" OFF)
option(SKEIN_BUILD_BENCH "Build the benchmarks" OFF)
option(SKEIN_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(SKEIN_WERROR "Treat warnings as errors" OFF)
option(SKEIN_PRECOMPILE_HEADERS "Precompile the standard headers for the product too" OFF)
option(SKEIN_BUILD_FUZZER "Build skein-fuzz, with Clang's libFuzzer" OFF)
set(SKEIN_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")

include(cmake/build_settings.cmake)
find_package(Threads REQUIRED)

# In dependency order; docs/internals/architecture.md says what each folder may use.
set(folders guest/live guest/unwind guest/masking guest/recorder)
if(SKEIN_BUILD_TOOLS)
  include(cmake/dependencies.cmake)
  include(cmake/precompiled_headers.cmake)
  list(APPEND folders common/base common/model common/store offline/formats offline/timeline
              offline/tables offline/io offline/index offline/api guest/capture collector
              offline/render offline/questions offline/sql offline/view cli python)
endif()
foreach(folder ${folders})
  add_subdirectory(src/${folder})
endforeach()
add_subdirectory(packaging)
if(NOT SKEIN_BUILD_TOOLS)
  return()
endif()

if(SKEIN_BUILD_EXAMPLES OR SKEIN_BUILD_TESTS)
  add_subdirectory(examples)
endif()
if(SKEIN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SKEIN_BUILD_BENCH)
  add_subdirectory(bench)
endif()
