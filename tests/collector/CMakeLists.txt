skein_test(collector
  SOURCES discards_test.cpp endings_test.cpp faults_test.cpp flight_test.cpp survival_test.cpp
          tree_test.cpp windows_test.cpp
  USES skein_test_scripted skein_collector
  RUNS busy_program skein_sources)
skein_test(soak SOURCES soak_test.cpp USES skein_test_scripted)
skein_test(collector_threads SOURCES backlog_test.cpp USES skein_test_scripted skein_collector
           LABEL concurrent)
