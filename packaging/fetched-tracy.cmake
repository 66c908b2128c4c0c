# Takes the place of Tracy's repository, in a project that fetches it or adds it as a folder.
cmake_minimum_required(VERSION 3.14)
include("${CMAKE_CURRENT_LIST_DIR}/../skein-targets.cmake")

# Imported, so that a project can install and export the targets that link it.
add_library(TracyClient INTERFACE IMPORTED GLOBAL)
add_library(Tracy::TracyClient ALIAS TracyClient)
get_target_property(folders skein::tracy INTERFACE_INCLUDE_DIRECTORIES)
get_target_property(own_folders skein::skein INTERFACE_INCLUDE_DIRECTORIES)
get_target_property(library skein::skein LOCATION)
target_include_directories(TracyClient INTERFACE ${folders} ${own_folders})
target_link_libraries(TracyClient INTERFACE ${library})
target_compile_features(TracyClient INTERFACE cxx_std_17)

option(TRACY_ENABLE "Record with Tracy's macros" ON)
foreach(name TRACY_ENABLE TRACY_FIBERS TRACY_MANUAL_LIFETIME)
  if(${name})
    target_compile_definitions(TracyClient INTERFACE ${name})
  endif()
endforeach()
