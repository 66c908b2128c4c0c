add_executable(rocm_host host.cpp stand_in.cpp)
target_link_libraries(rocm_host PRIVATE skein_base skein_live simdjson::simdjson ${CMAKE_DL_LIBS})
set_target_properties(rocm_host PROPERTIES ENABLE_EXPORTS ON)

skein_test(rocm SOURCES rocm_test.cpp USES skein_test_capture RUNS rocm_host)
