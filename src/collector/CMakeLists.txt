add_subdirectory(receiver)
add_subdirectory(symbols)

skein_library(collector
  SOURCES attach.cpp claim.cpp clock.cpp collector.cpp control.cpp detached.cpp discards.cpp environment.cpp
          frame_names.cpp live_buffers.cpp live_folders.cpp long_async_zones.cpp open_requests.cpp
          outsiders.cpp proc.cpp process_use.cpp process_watch.cpp program.cpp record.cpp
          snapshots.cpp source_watch.cpp trace_file.cpp trace_writer.cpp triggers.cpp
          sampling/blockages.cpp sampling/code_map.cpp sampling/code_maps.cpp
          sampling/descriptors.cpp sampling/futexes.cpp sampling/hardware_counters.cpp
          sampling/map_reader.cpp
          sampling/perf_ring.cpp sampling/prober.cpp sampling/sampler.cpp sampling/stack_walk.cpp
          sampling/tasks.cpp sampling/thread_files.cpp sampling/throttling.cpp
          sampling/time_account.cpp sampling/python/build.cpp sampling/python/functions.cpp
          sampling/python/process.cpp sampling/python/qualified_names.cpp
          sampling/python/runtime.cpp sampling/python/snapshot.cpp sampling/python/stacks.cpp
          signals/relay.cpp span_reception.cpp
  USES skein_receiver skein_source_table skein_store skein_symbols)

add_executable(skein_witness signals/witness.cpp)
target_include_directories(skein_witness PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(skein_witness PRIVATE skein_live)
target_link_options(skein_witness PRIVATE LINKER:--as-needed)
set_target_properties(skein_witness PROPERTIES
  OUTPUT_NAME signal-witness RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/skein)
install(TARGETS skein_witness RUNTIME DESTINATION lib/skein)
