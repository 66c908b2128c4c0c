skein_library(xspace SOURCES formats.cpp messages.cpp plane.cpp reader.cpp to_model.cpp
  USES skein_formats)
