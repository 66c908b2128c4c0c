# libskein links it, so it needs only libc.
skein_library(unwind SOURCES cfi.cpp)
target_compile_options(skein_unwind PRIVATE -fno-exceptions -fno-rtti)
