skein_library(speedscope SOURCES formats.cpp USES skein_json)
