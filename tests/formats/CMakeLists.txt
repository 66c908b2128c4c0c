add_executable(awkward_program awkward_program.cpp)
target_link_libraries(awkward_program PRIVATE skein::skein Threads::Threads)

skein_test(formats
  SOURCES chrome/export_test.cpp chrome/writer_test.cpp lanes_test.cpp made_trace.cpp
  USES skein_chrome simdjson::simdjson
  RUNS awkward_program skein_cli skein_example skein_vulkan)
