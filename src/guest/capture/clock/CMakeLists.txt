skein_library(clock SOURCES device_clock.cpp)
