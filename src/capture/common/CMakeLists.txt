skein_library(capture SOURCES alignment.cpp calls.cpp libraries.cpp ticker.cpp
              USES skein::skein skein_clock Threads::Threads ${CMAKE_DL_LIBS})
