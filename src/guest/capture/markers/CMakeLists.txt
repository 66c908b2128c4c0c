skein_library(ranges SOURCES ranges.cpp roctx.cpp USES skein_capture)
skein_source(markers SOURCES extension.cpp EXPORTS skein_extension_calls USES skein_ranges)
