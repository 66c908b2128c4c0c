add_executable(rocprofiler_host host.cpp)
target_include_directories(rocprofiler_host PRIVATE ${PROJECT_SOURCE_DIR}/src/guest)
target_link_libraries(rocprofiler_host PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(rocprofiler_host PROPERTIES ENABLE_EXPORTS ON)

skein_test(plugin SOURCES plugin_test.cpp USES skein_test_capture skein_test_judges
           RUNS rocprofiler_host)
