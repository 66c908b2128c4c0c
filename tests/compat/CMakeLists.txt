# Each folder holds what one release offered and stored. Its files are never edited.
add_executable(release_1_engine release-1/engine.c)
add_executable(release_1_server release-1/server.cpp)
add_executable(release_1_tool release-1/tool.cpp)
target_link_libraries(release_1_engine PRIVATE skein::skein)
target_link_libraries(release_1_server PRIVATE skein::tracy Threads::Threads)
target_link_libraries(release_1_tool PRIVATE skein::io)
set_target_properties(release_1_server PROPERTIES CXX_STANDARD 17)
add_executable(release_2_generator release-2/generator.c)
add_executable(release_2_tables release-2/tables.cpp)
target_link_libraries(release_2_generator PRIVATE skein::tracy)
target_link_libraries(release_2_tables PRIVATE skein::io)
target_compile_options(release_2_tables PRIVATE
                       -include ${PROJECT_SOURCE_DIR}/src/offline/api/arrow_abi.hpp)

skein_test(compat SOURCES interface_test.cpp layouts.cpp programs_test.cpp traces_test.cpp
           USES skein_test_foreign skein_test_scripted
           RUNS release_1_engine release_1_server release_1_tool release_2_generator
                release_2_tables)
target_include_directories(compat_test PRIVATE ${PROJECT_SOURCE_DIR}/include)
