skein_library(collector
  SOURCES clock.cpp collector.cpp control.cpp detached.cpp discards.cpp environment.cpp
          frame_names.cpp live_buffers.cpp long_async_zones.cpp open_requests.cpp proc.cpp
          process_use.cpp program.cpp record.cpp snapshots.cpp source_watch.cpp trace_file.cpp
          trace_writer.cpp triggers.cpp
          sampling/code_map.cpp sampling/perf_ring.cpp sampling/sampler.cpp sampling/tasks.cpp
  USES skein_source_table skein_store skein_symbols)
