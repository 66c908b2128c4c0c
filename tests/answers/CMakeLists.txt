add_library(skein_test_answers STATIC support.cpp)
target_link_libraries(skein_test_answers PUBLIC skein_test_requests)
target_compile_options(skein_test_answers PRIVATE -O0)

skein_test(answers
  SOURCES corpus_test.cpp diagnosis_test.cpp diff_test.cpp evidence_test.cpp ranks_test.cpp
          sql_test.cpp
  USES skein_test_answers
  RUNS pool_program skein-write-trace skein_sources)
skein_test(answers_threads SOURCES threads_test.cpp USES skein_test_answers LABEL concurrent)
