skein_library(base
  SOURCES arena.cpp background_output.cpp demangle.cpp drafts.cpp error.cpp file.cpp gzip.cpp
          inflate.cpp installation.cpp janitor.cpp numbers.cpp output.cpp proc_files.cpp
          process_times.cpp spill_sort.cpp spool.cpp text.cpp units.cpp worker.cpp
  USES fmt::fmt Threads::Threads ZLIB::ZLIB PkgConfig::zstd ${CMAKE_DL_LIBS})
