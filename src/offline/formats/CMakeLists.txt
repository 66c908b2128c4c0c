skein_library(formats
  SOURCES csv_table.cpp folder_search.cpp held_samples.cpp lanes.cpp layout.cpp lines.cpp
          own_category.cpp request_zones.cpp secrets.cpp
          trace_notes.cpp wait_slices.cpp
          import/call_tree.cpp import/sums.cpp
          import/flows.cpp import/holes.cpp import/import.cpp import/launches.cpp import/nesting.cpp
          import/pairing.cpp import/time_check.cpp import/timed_events.cpp import/track_events.cpp
          import/track_samples.cpp import/tracks.cpp
  USES skein_model)

add_subdirectory(json)
add_subdirectory(lttng)
add_subdirectory(sqlite)

add_library(skein_every_format INTERFACE)
skein_folders_in(folders.def format_folders)
foreach(folder ${format_folders})
  add_subdirectory(${folder})
  target_link_libraries(skein_every_format INTERFACE skein_${folder})
endforeach()
