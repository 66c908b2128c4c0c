# A library has tables of its own, and so starts NVTX a second time.
add_library(nvtx_library SHARED library.cpp)
add_executable(nvtx_program program.cpp)
target_include_directories(nvtx_library SYSTEM PUBLIC ${SKEIN_NVTX_INCLUDE_DIR})
target_link_libraries(nvtx_library PUBLIC ${CMAKE_DL_LIBS})
target_link_libraries(nvtx_program PRIVATE nvtx_library Threads::Threads)

skein_test(nvtx SOURCES nvtx_test.cpp USES skein_test_capture RUNS nvtx_program LABEL concurrent)

if(EXISTS ${SKEIN_NVTX_INCLUDE_DIR}/nvtx3/nvToolsExtCounters.h)
  add_executable(nvtx_payloads payloads.cpp)
  target_link_libraries(nvtx_payloads PRIVATE nvtx_library)
  add_dependencies(nvtx_test nvtx_payloads)
  # The source declares the extension's structs itself, so their types differ in name.
  if(SKEIN_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    target_compile_options(nvtx_payloads PRIVATE -fno-sanitize=function)
  endif()
endif()
