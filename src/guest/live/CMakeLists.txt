# Headers only, and nothing that needs the C++ runtime: the recorder includes them.
add_library(skein_live INTERFACE)
target_include_directories(skein_live INTERFACE ${PROJECT_SOURCE_DIR}/src/guest)
