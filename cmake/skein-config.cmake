# What find_package(skein) loads. It defines the target skein::skein.
include("${CMAKE_CURRENT_LIST_DIR}/skein-targets.cmake")
