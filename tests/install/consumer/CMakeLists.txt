# A project of someone else's, which knows Skein only as installed, or by its address in SKEIN_URL.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C CXX)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

if(SKEIN_URL)
  include(FetchContent)
  FetchContent_Declare(skein GIT_REPOSITORY ${SKEIN_URL} GIT_TAG main)
  FetchContent_MakeAvailable(skein)
else()
  find_package(skein 0.1 REQUIRED)
  add_executable(with_io with_io.cpp)
  target_link_libraries(with_io PRIVATE skein::io)
endif()

add_executable(in_c main.c)
add_executable(in_cxx main.cpp)
target_link_libraries(in_c PRIVATE skein::skein)
target_link_libraries(in_cxx PRIVATE skein::skein)
