skein_test_library(answers SOURCES support.cpp USES skein_test_requests)

skein_test(answers
  SOURCES cases_test.cpp corpus_test.cpp diagnosis_test.cpp diff_test.cpp efficiency_test.cpp
          evidence_test.cpp gpu_causes_test.cpp queue_waits_test.cpp ranks_test.cpp sense_test.cpp
          sql_test.cpp
  USES skein_test_answers skein_test_capture
  RUNS pool_program skein-write-trace skein_sources)
skein_test(answers_threads SOURCES threads_test.cpp USES skein_test_answers LABEL concurrent)
