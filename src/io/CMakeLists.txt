skein_library(io SOURCES formats.cpp
  USES skein_store skein_timeline skein_chrome skein_csv skein_ctf skein_flame skein_perfetto)
