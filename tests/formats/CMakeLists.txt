add_executable(awkward_program awkward_program.cpp)
target_link_libraries(awkward_program PRIVATE skein::skein Threads::Threads)

add_library(skein_test_made STATIC made_trace.cpp)
target_link_libraries(skein_test_made PUBLIC skein_test_support)

skein_test(formats
  SOURCES chrome/export_test.cpp chrome/writer_test.cpp lanes_test.cpp
  USES skein_chrome skein_test_made simdjson::simdjson
  RUNS awkward_program skein_cli skein_example skein_vulkan)

add_subdirectory(perfetto)
add_subdirectory(flame)
add_subdirectory(csv)
add_subdirectory(ctf)
