add_library(skein_test_support STATIC perfetto.cpp process.cpp scratch.cpp)
target_include_directories(skein_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(skein_test_support PUBLIC skein_model GTest::gmock)
target_compile_definitions(skein_test_support PRIVATE
  SKEIN_BUILD_DIR="${PROJECT_BINARY_DIR}" SKEIN_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  SKEIN_SANITIZE="${SKEIN_SANITIZE}")

add_library(skein_test_trace STATIC trace.cpp)
target_link_libraries(skein_test_trace PUBLIC skein_test_support skein_io)
add_dependencies(skein_test_trace skein_cli)

add_library(skein_test_scripted STATIC scripted.cpp sketch.cpp)
target_link_libraries(skein_test_scripted PUBLIC skein_test_trace skein_analysis)
add_dependencies(skein_test_scripted scripted)
