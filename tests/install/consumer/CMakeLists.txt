# A project of someone else's, which knows Skein only as installed.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(skein 0.1 REQUIRED)

add_executable(in_c main.c)
add_executable(in_cxx main.cpp)
target_link_libraries(in_c PRIVATE skein::skein)
target_link_libraries(in_cxx PRIVATE skein::skein)

add_executable(with_io with_io.cpp)
target_link_libraries(with_io PRIVATE skein::io)
