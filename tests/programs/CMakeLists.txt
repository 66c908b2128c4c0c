# What the tests record.
add_executable(scripted scripted/events.cpp scripted/main.cpp scripted/processes.cpp
                        scripted/sessions.cpp scripted/stress.cpp)
target_link_libraries(scripted PRIVATE skein skein_live Threads::Threads)
target_include_directories(scripted PRIVATE ${PROJECT_SOURCE_DIR}/tests)

# One source as C, as C++17, and with everything compiled away.
add_executable(every_macro_c every_macro.c)
add_executable(every_macro every_macro.cpp)
set_target_properties(every_macro PROPERTIES CXX_STANDARD 17)
foreach(program every_macro_c every_macro)
  target_link_libraries(${program} PRIVATE skein Threads::Threads)
  get_target_property(source ${program} SOURCES)
  add_executable(${program}_disabled ${source})
  target_compile_definitions(${program}_disabled PRIVATE SKEIN_DISABLE)
  target_include_directories(${program}_disabled PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${program}_disabled PRIVATE Threads::Threads)
endforeach()

add_executable(statics statics.cpp)
target_link_libraries(statics PRIVATE skein)

add_library(plugin MODULE statics.cpp)
target_compile_definitions(plugin PRIVATE AS_PLUGIN)
target_link_libraries(plugin PRIVATE skein)
add_executable(plugin_host plugin_host.cpp)
target_link_libraries(plugin_host PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(plugin_host plugin)
