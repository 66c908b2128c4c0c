skein_library(sql SOURCES database.cpp module.cpp plan.cpp USES skein_index SQLite::SQLite3)
