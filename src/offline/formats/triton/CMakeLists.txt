skein_library(triton SOURCES formats.cpp reader.cpp writer.cpp USES skein_json)
