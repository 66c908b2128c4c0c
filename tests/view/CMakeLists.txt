skein_test_library(view SOURCES support.cpp USES skein_test_answers skein_view)

skein_test(view SOURCES answers_test.cpp causes_test.cpp chapters_test.cpp follower_test.cpp index_test.cpp
           USES skein_test_view)
skein_test(view_threads SOURCES threads_test.cpp USES skein_test_view LABEL concurrent)

# These are in web/tests, beside the packages that they import. All but the first drive a browser,
# which is slow, and in which a sanitizer sees nothing.
set(subjects server)
if(NOT SKEIN_SANITIZE)
  list(APPEND subjects timeline frames threads flames memory sql demo pytorch requests live export
    firefox)
endif()
foreach(subject ${subjects})
  add_test(NAME Web.${subject} COMMAND ${PROJECT_SOURCE_DIR}/web/tests/run ${subject})
  set_tests_properties(Web.${subject} PROPERTIES
    ENVIRONMENT SKEIN_BUILD_DIR=${PROJECT_BINARY_DIR} SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()
