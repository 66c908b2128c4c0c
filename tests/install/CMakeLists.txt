# A sanitized library cannot be linked into an ordinary program.
if(SKEIN_SANITIZE)
  return()
endif()

skein_test(install SOURCES install_test.cpp RUNS skein-io skein_cli skein_example skein_vulkan)
target_compile_definitions(install_test PRIVATE SKEIN_CMAKE="${CMAKE_COMMAND}")
