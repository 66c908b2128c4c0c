skein_test(cli SOURCES errors_test.cpp record_test.cpp report_test.cpp
           USES skein_test_scripted skein_render simdjson::simdjson)
