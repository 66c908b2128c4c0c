skein_library(otlp
  SOURCES batches.cpp formats.cpp json.cpp protobuf.cpp reader.cpp received.cpp servers.cpp
          sorter.cpp to_model.cpp writer.cpp
  USES skein_json skein_store)
# The two encodings mirror each other, name for name.
set_source_files_properties(json.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
