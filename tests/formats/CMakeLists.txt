skein_test(formats
  SOURCES chrome/writer_test.cpp lanes_test.cpp made_trace.cpp
  USES skein_chrome simdjson::simdjson)
