skein_library(chrome
  SOURCES entry.cpp  kineto.cpp reader.cpp rocprof.cpp values.cpp writer.cpp
  USES skein_json)
