skein_library(chrome
  SOURCES entry.cpp formats.cpp kineto.cpp reader.cpp rocprof.cpp values.cpp writer.cpp xla.cpp
  USES skein_json)
