skein_library(formats SOURCES lanes.cpp USES skein_model)

add_subdirectory(chrome)
