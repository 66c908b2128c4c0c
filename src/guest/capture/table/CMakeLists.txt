skein_library(source_table SOURCES rocm_signs.cpp signs.cpp sources.cpp variables.cpp USES skein_base skein_live)
