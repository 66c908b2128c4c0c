skein_library(ctf SOURCES writer.cpp reader.cpp USES skein_formats)
