skein_library(sqlite SOURCES connection.cpp opened.cpp USES skein_formats)
target_link_libraries(skein_sqlite PRIVATE SQLite::SQLite3)
