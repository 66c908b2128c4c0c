# What find_package(skein) loads. It defines skein::skein, skein::io and skein::tracy.
include("${CMAKE_CURRENT_LIST_DIR}/skein-targets.cmake")
