skein_library(symbols SOURCES debug_info.cpp elf_file.cpp image.cpp namer.cpp symbol_table.cpp
  USES skein_model skein_unwind PkgConfig::dw)
