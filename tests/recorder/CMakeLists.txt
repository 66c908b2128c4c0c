skein_test(recorder
  SOURCES api_test.cpp guest_test.cpp mistakes_test.cpp
  USES skein_test_scripted
  RUNS every_macro every_macro_c every_macro_disabled every_macro_c_disabled)
skein_test(recorder_sessions
  SOURCES sessions_test.cpp
  USES skein_test_scripted
  RUNS statics plugin_host)
skein_test(recorder_threads SOURCES threads_test.cpp USES skein_test_scripted LABEL concurrent)
# A sanitizer would rightly complain that the search reads what the loader has freed.
if(NOT SKEIN_SANITIZE)
  set(recorder ${PROJECT_SOURCE_DIR}/src/guest/recorder)
  skein_test(recorder_modules
    SOURCES modules_test.cpp ${recorder}/modules.cpp ${recorder}/readable_stack.cpp
    USES skein_live skein_unwind)
endif()
