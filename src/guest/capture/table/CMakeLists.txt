skein_library(source_table SOURCES rocm_signs.cpp sources.cpp variables.cpp USES skein_base skein_live)
