skein_library(pprof SOURCES formats.cpp reader.cpp tables.cpp writer.cpp USES skein_flame)
