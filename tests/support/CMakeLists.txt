skein_test_library(support SOURCES perfetto.cpp process.cpp scratch.cpp
                   USES skein_model GTest::gmock ${CMAKE_DL_LIBS})
target_include_directories(skein_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(skein_test_support PRIVATE
  SKEIN_BUILD_DIR="${PROJECT_BINARY_DIR}" SKEIN_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  SKEIN_SANITIZE="${SKEIN_SANITIZE}")
if(SKEIN_SANITIZE MATCHES address)
  target_compile_definitions(skein_test_support PUBLIC SKEIN_HAS_ASAN)
endif()

skein_test_library(trace SOURCES trace.cpp USES skein_test_support skein_io)
add_dependencies(skein_test_trace skein_cli)

skein_test_library(scripted SOURCES scripted.cpp sketch.cpp USES skein_test_trace skein_questions)
add_dependencies(skein_test_scripted scripted)
