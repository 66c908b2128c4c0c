skein_test(cli SOURCES doctor_test.cpp errors_test.cpp files_test.cpp record_test.cpp
                       report_test.cpp secrets_test.cpp signals_test.cpp
           USES skein_test_scripted skein_render simdjson::simdjson
           RUNS skein_sources)
