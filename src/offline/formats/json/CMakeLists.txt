skein_library(json SOURCES node.cpp parser.cpp reader.cpp scanner.cpp USES skein_formats)
target_link_libraries(skein_json PRIVATE simdjson::simdjson)
