skein_library(lttng SOURCES helpers.cpp symbols.cpp USES skein_formats)
target_link_libraries(skein_lttng PRIVATE PkgConfig::elf)
