# One program, built as distributions and as developers do. Neither knows of Skein.
add_executable(waiting_program waiting_program.cpp ../programs/writable_frames.c)
add_executable(waiting_program_unoptimised waiting_program.cpp)
target_compile_options(waiting_program PRIVATE -O2 -fomit-frame-pointer -fno-optimize-sibling-calls)
target_compile_options(waiting_program_unoptimised PRIVATE -O0)
foreach(target waiting_program waiting_program_unoptimised)
  target_compile_options(${target} PRIVATE -g -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
  target_link_libraries(${target} PRIVATE Threads::Threads)
endforeach()

skein_test(waits
  SOURCES account_test.cpp attach_test.cpp budget_test.cpp gpu_budget_test.cpp recording_test.cpp
          report_test.cpp support.cpp threads.cpp threads_table_test.cpp
  USES skein_collector skein_test_answers
  RUNS busy_program waiting_program waiting_program_unoptimised
  ALONE Waits/Planted.*)
