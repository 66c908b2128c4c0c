add_library(skein_test_view STATIC support.cpp)
target_link_libraries(skein_test_view PUBLIC skein_test_answers skein_view)
target_compile_options(skein_test_view PRIVATE -O0)

skein_test(view SOURCES answers_test.cpp index_test.cpp USES skein_test_view)
skein_test(view_threads SOURCES threads_test.cpp USES skein_test_view LABEL concurrent)

# These are in web/tests, beside the packages that they import.
foreach(subject server timeline demo pytorch requests live export)
  add_test(NAME Web.${subject} COMMAND ${PROJECT_SOURCE_DIR}/web/tests/run ${subject})
  set_tests_properties(Web.${subject} PROPERTIES
    ENVIRONMENT SKEIN_BUILD_DIR=${PROJECT_BINARY_DIR} SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()
