skein_library(io SOURCES copies.cpp decode.cpp filters.cpp formats.cpp input.cpp replacing.cpp
                     unknown_format.cpp
  USES skein_store skein_timeline skein_every_format)
