skein_test(answers
  SOURCES corpus_test.cpp diagnosis_test.cpp diff_test.cpp evidence_test.cpp ranks_test.cpp
          sql_test.cpp support.cpp
  USES skein_test_requests
  RUNS pool_program skein_sources)
skein_test(answers_threads SOURCES support.cpp threads_test.cpp USES skein_test_requests
           LABEL concurrent)
