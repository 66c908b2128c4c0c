skein_library(sql SOURCES copies.cpp database.cpp module.cpp plan.cpp
              USES skein_index SQLite::SQLite3)
