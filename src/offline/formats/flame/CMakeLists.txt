skein_library(flame
  SOURCES boxes.cpp difference.cpp formats.cpp reader.cpp stacks.cpp svg.cpp writer.cpp
  USES skein_formats)
