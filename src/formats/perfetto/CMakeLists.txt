skein_library(perfetto SOURCES writer.cpp reader.cpp USES skein_formats)
