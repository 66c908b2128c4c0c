# Built like a distribution's programs, but with debug information, and with every call kept.
set(as_shipped -O2 -g -fomit-frame-pointer -fno-builtin -fno-optimize-sibling-calls -fno-sanitize=all)
add_executable(heap_program heap_program.cpp ../programs/writable_frames.c)
add_executable(busy_program busy_program.cpp)
add_library(heap_plugin_a MODULE plugin.cpp)
add_library(heap_plugin_b MODULE plugin.cpp)
add_executable(busy_program_static busy_program.cpp)
target_link_options(busy_program_static PRIVATE -static)
add_executable(c_host c_host.c)
add_library(own_new_plugin MODULE own_new_plugin.cpp)
set(recorded heap_program busy_program busy_program_static c_host heap_plugin_a heap_plugin_b
             own_new_plugin)
foreach(target ${recorded})
  target_compile_options(${target} PRIVATE ${as_shipped})
  target_link_options(${target} PRIVATE -fno-sanitize=all)
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
target_compile_definitions(heap_plugin_a PRIVATE LEAK=leak_in_a BYTES=111)
target_compile_definitions(heap_plugin_b PRIVATE LEAK=leak_in_b BYTES=112)

add_executable(pool_program pool_program.cpp)
target_compile_options(pool_program PRIVATE -g -fno-optimize-sibling-calls)
target_link_libraries(pool_program PRIVATE skein)
set_target_properties(pool_program PROPERTIES CXX_STANDARD 17)

add_executable(growing_program growing_program.cpp)
target_compile_options(growing_program PRIVATE -g -fno-builtin -fno-optimize-sibling-calls)
target_link_libraries(growing_program PRIVATE skein)

skein_test(memory
  SOURCES growth_test.cpp heap_test.cpp ledger_test.cpp pools_test.cpp real_programs_test.cpp
          samples_test.cpp support.cpp symbols_test.cpp
  USES skein_test_judges
  RUNS ${recorded} growing_program pool_program skein_sources)
skein_test(memory_threads SOURCES support.cpp threads_test.cpp USES skein_test_judges
           RUNS busy_program LABEL concurrent)
