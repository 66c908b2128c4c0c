skein_library(perf SOURCES formats.cpp syntax.cpp USES skein_formats)
