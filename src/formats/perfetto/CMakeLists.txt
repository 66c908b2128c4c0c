skein_library(perfetto SOURCES flow_splicer.cpp interner.cpp sequence.cpp writer.cpp
  USES skein_formats)
