# llama-server cannot simply load a sanitized build of the recorder.
if(SKEIN_SANITIZE)
  return()
endif()

# The test compares times, so it runs alone.
add_test(NAME LlamaServer COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/server_test.py)
set_tests_properties(LlamaServer PROPERTIES
  ENVIRONMENT SKEIN_BUILD=${PROJECT_BINARY_DIR} SKIP_RETURN_CODE 77 RUN_SERIAL ON TIMEOUT 300)
