add_executable(jit_program programs/jit_program.cpp)
target_compile_options(jit_program PRIVATE -O2 -g -fno-optimize-sibling-calls -fno-sanitize=all)
target_link_options(jit_program PRIVATE -fno-sanitize=all)

skein_test(runtimes
  SOURCES code_lists_test.cpp debuginfod_test.cpp go_test.cpp java_test.cpp node_test.cpp
          rust_test.cpp support.cpp ../memory/support.cpp
  USES skein_test_scripted skein_symbols
  RUNS jit_program heap_program skein_sources)
