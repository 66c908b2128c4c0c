skein_library(tables SOURCES rows.cpp tables.cpp USES skein_formats)
