# A sanitized library cannot be linked into an ordinary program.
if(SKEIN_SANITIZE)
  return()
endif()

skein_test(install SOURCES consumers_test.cpp installation_test.cpp packages_test.cpp
           RUNS skein-io skein_cli skein_example skein_manual skein_sources)
target_compile_definitions(install_test PRIVATE SKEIN_CMAKE="${CMAKE_COMMAND}"
                                                SKEIN_CPACK="${CMAKE_CPACK_COMMAND}")
