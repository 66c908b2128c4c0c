skein_library(flame SOURCES stacks.cpp svg.cpp writer.cpp USES skein_formats)
