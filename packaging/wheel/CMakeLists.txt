# What scikit-build-core runs to make the wheel. It packs a whole build of Skein: the one in
# SKEIN_BUILT, or else one that it makes first.
cmake_minimum_required(VERSION 3.22)
project(skein_wheel LANGUAGES NONE)

set(SKEIN_BUILT "" CACHE PATH "The folder of a finished build of Skein")
if(NOT SKEIN_BUILT)
  include(ExternalProject)
  set(SKEIN_BUILT ${PROJECT_BINARY_DIR}/skein)
  ExternalProject_Add(skein
    SOURCE_DIR ${PROJECT_SOURCE_DIR}/../.. BINARY_DIR ${SKEIN_BUILT}
    CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DSKEIN_BUILD_EXAMPLES=OFF
               -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}
               -DSKEIN_PYTHON_INCLUDE_DIR=${Python_INCLUDE_DIR}
    BUILD_ALWAYS ON USES_TERMINAL_BUILD ON INSTALL_COMMAND "")
endif()

configure_file(fill.cmake.in fill.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/fill.cmake)
