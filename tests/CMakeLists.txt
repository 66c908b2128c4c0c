find_package(GTest REQUIRED)
include(GoogleTest)

# Tests and the programs that they record stay out of bin/.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)

find_package(nlohmann_json REQUIRED)
skein_precompile(skein_test_headers <gmock/gmock.h> <nlohmann/json.hpp> <model/stream.hpp>)
target_link_libraries(skein_test_headers PRIVATE GTest::gmock nlohmann_json::nlohmann_json)

# For every target that holds tests or their helpers. Optimising them would double their build.
function(skein_test_code target)
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  if(NOT target STREQUAL skein_test_headers)
    target_precompile_headers(${target} REUSE_FROM skein_test_headers)
  endif()
endfunction()
skein_test_code(skein_test_headers)

# skein_test_library(NAME SOURCES file... USES target...): the helpers skein_test_NAME.
function(skein_test_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_library(skein_test_${name} STATIC ${arg_SOURCES})
  target_link_libraries(skein_test_${name} PUBLIC ${arg_USES})
  skein_test_code(skein_test_${name})
endfunction()

# skein_test(NAME SOURCES file... [USES target...] [RUNS target...] [LABEL label] [ALONE filter])
# The test program NAME_test. RUNS lists the programs and libraries that it starts or loads.
# Tests labelled `concurrent` also run under ThreadSanitizer. Those that match ALONE judge estimates,
# which need a processor for the collector, so no other test runs beside them.
function(skein_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL;ALONE" "SOURCES;USES;RUNS")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE skein_test_support GTest::gtest_main ${arg_USES})
  skein_test_code(${name}_test)
  if(arg_RUNS)
    add_dependencies(${name}_test ${arg_RUNS})
  endif()
  if(arg_ALONE)
    gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST TEST_FILTER ${arg_ALONE}
                         PROPERTIES TIMEOUT 300 RUN_SERIAL ON)
  endif()
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST TEST_FILTER *-${arg_ALONE}
                       PROPERTIES TIMEOUT 300 LABELS "${arg_LABEL}")
endfunction()

foreach(folder support programs base masking recorder capture store collector formats timeline io questions
               render cli requests receiver memory runtimes answers waits index view compat fuzz install
               tutorials python_frames python_package causes)
  add_subdirectory(${folder})
endforeach()
