add_executable(future_python future_python.c)
set_target_properties(future_python PROPERTIES ENABLE_EXPORTS ON C_VISIBILITY_PRESET default)
target_compile_options(future_python PRIVATE -fno-sanitize=all)
target_link_options(future_python PRIVATE -fno-sanitize=all)

skein_test(python_frames
  SOURCES memory_test.cpp samples_test.cpp support.cpp waits_test.cpp ../waits/support.cpp
  USES skein_collector skein_test_answers
  RUNS busy_program future_python skein_sources
  ALONE *.PlantedShares*)
