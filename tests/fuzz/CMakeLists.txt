add_library(skein_fuzz_targets STATIC calls.cpp ctf.cpp imports.cpp live.cpp names.cpp profiles.cpp store.cpp
                                      targets.cpp use.cpp view.cpp)
target_link_libraries(skein_fuzz_targets PUBLIC skein_test_foreign skein_receiver skein_symbols skein_view)
skein_test_code(skein_fuzz_targets)
skein_test(fuzz SOURCES replay_test.cpp USES skein_fuzz_targets)

# Without libFuzzer it is still compiled, and so linted.
add_library(skein_fuzz_main OBJECT main.cpp)
target_link_libraries(skein_fuzz_main PUBLIC skein_fuzz_targets)
if(SKEIN_BUILD_FUZZER)
  add_executable(skein-fuzz)
  target_link_libraries(skein-fuzz PRIVATE skein_fuzz_main)
  # With the shared runtime of ASan, libFuzzer would put libstdc++ ahead of it.
  target_link_options(skein-fuzz PRIVATE -fsanitize=fuzzer -static-libsan)
endif()
