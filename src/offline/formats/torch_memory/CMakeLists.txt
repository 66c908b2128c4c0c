skein_library(torch_memory SOURCES formats.cpp pickle.cpp reader.cpp USES skein_formats)
