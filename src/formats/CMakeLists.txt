skein_library(formats
  SOURCES lanes.cpp layout.cpp own_category.cpp request_zones.cpp secrets.cpp trace_notes.cpp
          import/flows.cpp import/import.cpp import/launches.cpp import/nesting.cpp
          import/pairing.cpp import/timed_events.cpp import/track_events.cpp import/tracks.cpp
  USES skein_model)

foreach(folder json tables chrome csv ctf flame otlp parquet perfetto rocpd rocprofv3 triton)
  add_subdirectory(${folder})
endforeach()
