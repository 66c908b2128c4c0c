skein_library(csv SOURCES writer.cpp USES skein_formats)
