skein_library(formats
  SOURCES lanes.cpp layout.cpp own_category.cpp trace_notes.cpp import/flows.cpp import/import.cpp import/launches.cpp
          import/nesting.cpp import/pairing.cpp import/timed_events.cpp
  USES skein_model)

add_subdirectory(chrome)
add_subdirectory(perfetto)
add_subdirectory(flame)
add_subdirectory(csv)
add_subdirectory(ctf)
add_subdirectory(rocpd)
