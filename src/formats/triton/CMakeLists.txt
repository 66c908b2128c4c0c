skein_library(triton SOURCES reader.cpp writer.cpp USES skein_json)
