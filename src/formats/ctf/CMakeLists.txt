skein_library(ctf SOURCES metadata.cpp stream.cpp streams.cpp tracer.cpp writer.cpp
  USES skein_formats)
