# roctx_program(NAME LIBRARY SOVERSION [OPTION...]): linked to a stand-in with AMD's soname.
function(roctx_program name library version)
  add_library(${name}_stub SHARED stub.cpp)
  set_target_properties(${name}_stub PROPERTIES OUTPUT_NAME ${library} SOVERSION ${version})
  target_link_options(${name}_stub PRIVATE ${ARGN})
  add_executable(${name} program.cpp)
  target_link_libraries(${name} PRIVATE ${name}_stub Threads::Threads)
endfunction()

file(CONFIGURE OUTPUT versions.map CONTENT "ROCTX_4.1 { global: roctx*; local: *; };\n")
roctx_program(roctx_old roctx64 4 LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/versions.map)
roctx_program(roctx_new rocprofiler-sdk-roctx 1)

skein_test(roctx SOURCES roctx_test.cpp USES skein_test_capture RUNS roctx_old roctx_new)
