skein_library(rocprofv3_csv SOURCES formats.cpp reader.cpp USES skein_formats)
