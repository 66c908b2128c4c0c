skein_library(tracy_csv SOURCES formats.cpp USES skein_formats)
