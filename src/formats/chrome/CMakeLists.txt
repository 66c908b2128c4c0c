skein_library(chrome SOURCES event.cpp values.cpp writer.cpp USES skein_formats)
