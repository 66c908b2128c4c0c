skein_library(capture SOURCES alignment.cpp calls.cpp libraries.cpp redirect.cpp sudden_exit.cpp
              ticker.cpp
              USES skein::skein skein_clock Threads::Threads ${CMAKE_DL_LIBS})
# Games and Python environments bring C++ libraries of their own, often older than the compiler's.
if(NOT SKEIN_SANITIZE)
  # The unused parts of that library would ask for a newer glibc than the rest does.
  target_link_options(skein_capture INTERFACE -static-libstdc++ LINKER:--gc-sections)
endif()
target_include_directories(skein_capture INTERFACE ${PROJECT_BINARY_DIR}/capture)
