skein_library(sql SOURCES copies.cpp database.cpp module.cpp USES skein_io skein_tables SQLite::SQLite3)
