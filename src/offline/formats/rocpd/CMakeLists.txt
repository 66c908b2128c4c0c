skein_library(rocpd
  SOURCES amd_dialect.cpp arguments.cpp database.cpp entities_from_model.cpp entities_to_model.cpp
          formats.cpp from_model.cpp inserter.cpp json.cpp reader.cpp roster.cpp rpd.cpp
          schema.cpp feed.cpp table_set.cpp to_model.cpp views.cpp writer.cpp
  USES skein_sqlite)
target_link_libraries(skein_rocpd PRIVATE SQLite::SQLite3 simdjson::simdjson)
