skein_library(chrome
  SOURCES entry.cpp formats.cpp kineto.cpp profile_reader.cpp profile_writer.cpp reader.cpp
          rocprof.cpp v8_profile.cpp values.cpp writer.cpp xla.cpp
  USES skein_json)
