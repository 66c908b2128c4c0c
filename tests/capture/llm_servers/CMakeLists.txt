# The tests are in Python, which a sanitized build of the recorder cannot simply be loaded into.
if(SKEIN_SANITIZE)
  return()
endif()

find_program(SKEIN_TEST_PYTHON python3)
if(NOT SKEIN_TEST_PYTHON)
  skein_tests_if(llm_servers OFF python3)
  return()
endif()

# scripts/test-transformers runs transformers_test.py.
add_test(NAME LlmServers.StandIns
         COMMAND ${SKEIN_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/stand_ins_test.py)
set_tests_properties(LlmServers.StandIns PROPERTIES
  ENVIRONMENT SKEIN_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 300)
