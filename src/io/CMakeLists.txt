skein_library(io SOURCES formats.cpp USES skein_store skein_timeline skein_chrome)
