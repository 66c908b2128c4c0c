skein_library(unwind GUEST SOURCES cfi.cpp)
