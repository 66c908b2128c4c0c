# What find_package(skein) loads. It defines the targets skein::skein and skein::io.
include("${CMAKE_CURRENT_LIST_DIR}/skein-targets.cmake")
