skein_library(base
  SOURCES arena.cpp error.cpp file.cpp gzip.cpp output.cpp text.cpp
  USES fmt::fmt ZLIB::ZLIB)
