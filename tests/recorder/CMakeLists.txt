skein_test(recorder
  SOURCES api_test.cpp guest_test.cpp mistakes_test.cpp
  USES skein_test_scripted
  RUNS every_macro every_macro_c every_macro_disabled every_macro_c_disabled)
skein_test(recorder_sessions
  SOURCES sessions_test.cpp
  USES skein_test_scripted
  RUNS statics plugin_host)
skein_test(recorder_threads SOURCES threads_test.cpp USES skein_test_scripted LABEL concurrent)
