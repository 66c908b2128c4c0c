skein_library(csv SOURCES formats.cpp table.cpp writer.cpp USES skein_formats skein_tables)
