skein_library(sql SOURCES csv_result.cpp database.cpp module.cpp plan.cpp
  USES skein_index SQLite::SQLite3)
