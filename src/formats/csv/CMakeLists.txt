skein_library(csv SOURCES table.cpp writer.cpp USES skein_formats)
