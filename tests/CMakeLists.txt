find_package(GTest REQUIRED)
include(GoogleTest)

# Tests and the programs that they record stay out of bin/.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)

# skein_test(NAME SOURCES file... [USES target...] [RUNS target...] [LABEL label])
# The test program NAME_test. RUNS lists the programs and libraries that it starts or loads.
# Tests labelled `concurrent` also run under ThreadSanitizer.
function(skein_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL" "SOURCES;USES;RUNS")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE skein_test_support GTest::gtest_main ${arg_USES})
  target_compile_options(${name}_test PRIVATE -O0)  # halves the time that they take to build
  if(arg_RUNS)
    add_dependencies(${name}_test ${arg_RUNS})
  endif()
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST
                       PROPERTIES TIMEOUT 300 LABELS "${arg_LABEL}")
endfunction()

foreach(folder support programs base recorder capture store collector formats timeline io analysis
               render cli requests memory answers view compat fuzz install tutorials)
  add_subdirectory(${folder})
endforeach()
