skein_library(otlp SOURCES json.cpp protobuf.cpp reader.cpp to_model.cpp writer.cpp USES skein_json)
