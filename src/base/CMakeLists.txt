skein_library(base
  SOURCES arena.cpp error.cpp file.cpp gzip.cpp inflate.cpp numbers.cpp output.cpp
          spill_sort.cpp text.cpp units.cpp
  USES fmt::fmt ZLIB::ZLIB PkgConfig::zstd)
