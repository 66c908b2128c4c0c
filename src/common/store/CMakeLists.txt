skein_library(store
  SOURCES columns.cpp compression.cpp event_block.cpp framing.cpp live_location.cpp recovery.cpp
          sink.cpp feed.cpp zone_codec.cpp
          live/parcel_builder.cpp live/chunk_decoder.cpp live/crew.cpp live/live_decoder.cpp
          live/losses.cpp live/thread_run.cpp
          live/mapping.cpp live/memory_decoder.cpp live/payload_decoder.cpp live/process_table.cpp
          live/request_decoder.cpp live/stack_table.cpp live/tensor_text.cpp live/view.cpp
          live/zone_stack.cpp
  USES skein_model skein_live PkgConfig::zstd PkgConfig::xxhash)
