find_library(SKEIN_CUPTI_LIBRARY cupti HINTS ${SKEIN_CUPTI_INCLUDE_DIR}/..
             PATH_SUFFIXES lib lib64 REQUIRED)

# The stand-in defines what needs a driver. All else is found in the real library behind it.
add_library(cupti_stand_in SHARED stand_in.cpp)
target_include_directories(cupti_stand_in SYSTEM PUBLIC ${SKEIN_CUPTI_INCLUDE_DIRS})
target_include_directories(cupti_stand_in PUBLIC ${PROJECT_SOURCE_DIR}/src/guest)
target_link_libraries(cupti_stand_in PRIVATE -Wl,--no-as-needed ${SKEIN_CUPTI_LIBRARY} -Wl,--as-needed
                                             ${CMAKE_DL_LIBS})
set_target_properties(cupti_stand_in PROPERTIES CXX_VISIBILITY_PRESET default)

add_library(nvml_stand_in SHARED nvml_stand_in.cpp)
set_target_properties(nvml_stand_in PROPERTIES
  CXX_VISIBILITY_PRESET default OUTPUT_NAME nvidia-ml SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib/nvml)

add_executable(cuda_host device_scenarios.cpp nccl_scenarios.cpp plain_scenarios.cpp
                         profiler_scenarios.cpp program.cpp stream_scenarios.cpp)
set_source_files_properties(stream_scenarios.cpp PROPERTIES COMPILE_OPTIONS "-g;-O0")
add_dependencies(cuda_host nvml_stand_in)
target_include_directories(cuda_host SYSTEM PRIVATE ${SKEIN_NVTX_INCLUDE_DIR})
# The NVTX source declares the extension's structs itself, so their types differ in name.
if(SKEIN_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  target_compile_options(cuda_host PRIVATE -fno-sanitize=function)
endif()
target_link_libraries(cuda_host PRIVATE cupti_stand_in ${SKEIN_CUPTI_LIBRARY} ${CMAKE_DL_LIBS})
set_target_properties(cuda_host PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(cuda_host PRIVATE -fno-pie)
target_link_options(cuda_host PRIVATE -no-pie)
add_executable(cuda_bare_host bare_host.cpp)
target_link_libraries(cuda_bare_host PRIVATE ${CMAKE_DL_LIBS})

skein_test(cuda SOURCES cuda_test.cpp real_libraries_test.cpp sharing_test.cpp streams_test.cpp
           USES skein_test_capture RUNS cuda_bare_host cuda_host)
target_compile_definitions(cuda_test PRIVATE REAL_CUPTI="${SKEIN_CUPTI_LIBRARY}")

# The source must also compile with the oldest headers that it supports.
file(GLOB old_headers $ENV{SKEIN_OLD_CUDA}/targets/*/include)
if(DEFINED ENV{SKEIN_OLD_CUDA} AND NOT SKEIN_SANITIZE)
  file(GLOB sources ${PROJECT_SOURCE_DIR}/src/guest/capture/cuda/*.cpp)
  list(FILTER sources EXCLUDE REGEX "(about|buffers|monitor|pools|probe|search).cpp$")
  add_library(cuda_with_old_headers OBJECT ${sources})
  target_include_directories(cuda_with_old_headers SYSTEM PRIVATE ${old_headers})
  target_link_libraries(cuda_with_old_headers PRIVATE skein_capture)
  target_compile_options(cuda_with_old_headers PRIVATE -O0)
  set_target_properties(cuda_with_old_headers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()
