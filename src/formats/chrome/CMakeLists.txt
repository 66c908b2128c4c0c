skein_library(chrome SOURCES event.cpp layout.cpp values.cpp writer.cpp USES skein_formats)
