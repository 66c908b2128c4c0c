skein_library(symbols
  SOURCES debug_info.cpp debuginfod.cpp elf_file.cpp go_table.cpp image.cpp namer.cpp rust_names.cpp
          symbol_table.cpp generated/code_list.cpp generated/frame_edges.cpp
          generated/generated_code.cpp generated/hotspot.cpp generated/listed_names.cpp
          generated/news.cpp generated/other_process.cpp
  USES skein_store skein_unwind PkgConfig::dw ${CMAKE_DL_LIBS})
