skein_library(flame SOURCES reader.cpp stacks.cpp svg.cpp writer.cpp USES skein_formats)
