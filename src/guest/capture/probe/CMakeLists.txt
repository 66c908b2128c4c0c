# `skein doctor` records this program. It links no GPU library, so that it starts on any machine.
set(CMAKE_UNITY_BUILD OFF)
add_executable(skein_probe main.cpp)
target_include_directories(skein_probe PRIVATE ${PROJECT_SOURCE_DIR}/src/guest)
target_link_libraries(skein_probe PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(skein_probe PROPERTIES
  OUTPUT_NAME skein-probe RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/skein)
install(TARGETS skein_probe RUNTIME DESTINATION lib/skein)
add_dependencies(skein_sources skein_probe)
