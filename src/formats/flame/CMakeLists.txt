skein_library(flame SOURCES writer.cpp reader.cpp USES skein_formats)
