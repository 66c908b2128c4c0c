skein_library(index
  SOURCES cache.cpp conversion.cpp derived.cpp derived_writer.cpp growth.cpp index.cpp inputs.cpp
          lookup.cpp ordering.cpp part.cpp portion_codec.cpp scan.cpp sorted_copy.cpp
  USES skein_io skein_tables)
# The cache tells builds apart by it.
target_link_options(skein_index INTERFACE LINKER:--build-id)
