find_library(SKEIN_CUPTI_LIBRARY cupti HINTS ${SKEIN_CUPTI_INCLUDE_DIR}/..
             PATH_SUFFIXES lib lib64 REQUIRED)

# The stand-in defines what needs a driver. All else is found in the real library behind it.
add_library(cupti_stand_in SHARED stand_in.cpp)
target_include_directories(cupti_stand_in SYSTEM PUBLIC ${SKEIN_CUPTI_INCLUDE_DIRS})
target_link_libraries(cupti_stand_in PRIVATE -Wl,--no-as-needed ${SKEIN_CUPTI_LIBRARY} -Wl,--as-needed
                                             ${CMAKE_DL_LIBS})
set_target_properties(cupti_stand_in PROPERTIES CXX_VISIBILITY_PRESET default)

add_executable(cuda_host host.cpp)
target_link_libraries(cuda_host PRIVATE cupti_stand_in skein_clock ${CMAKE_DL_LIBS})

skein_test(cuda SOURCES cuda_test.cpp USES skein_test_capture RUNS cuda_host)
target_compile_definitions(cuda_test PRIVATE REAL_CUPTI="${SKEIN_CUPTI_LIBRARY}")
