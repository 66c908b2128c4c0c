add_executable(requests_program program.cpp)
add_executable(requests_program_c program.c)
set_target_properties(requests_program PROPERTIES CXX_STANDARD 17)
foreach(program requests_program requests_program_c)
  target_link_libraries(${program} PRIVATE skein Threads::Threads)
  get_target_property(source ${program} SOURCES)
  add_executable(${program}_disabled ${source})
  target_compile_definitions(${program}_disabled PRIVATE SKEIN_DISABLE)
  target_include_directories(${program}_disabled PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${program}_disabled PRIVATE Threads::Threads)
endforeach()

skein_test_library(requests SOURCES support.cpp
                   USES skein_test_judges nlohmann_json::nlohmann_json)

skein_test(requests
  SOURCES api_test.cpp example_test.cpp exports_test.cpp otlp_test.cpp report_test.cpp
          shares_test.cpp tokens_test.cpp triton_test.cpp
  USES skein_test_requests
  RUNS requests_program requests_program_c requests_program_disabled requests_program_c_disabled
       skein_sources skein-example-server skein-example-client)
skein_test(requests_threads SOURCES threads_test.cpp USES skein_test_scripted
           RUNS requests_program LABEL concurrent)

add_executable(requests_triton_program triton_program.cpp)
set_target_properties(requests_triton_program PROPERTIES CXX_STANDARD 17)
target_include_directories(requests_triton_program SYSTEM PRIVATE triton_stand_in)
target_link_libraries(requests_triton_program PRIVATE skein Threads::Threads)
skein_test(requests_servers SOURCES servers_test.cpp USES skein_test_requests
           RUNS requests_triton_program)
