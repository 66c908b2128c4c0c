skein_library(ctf
  SOURCES folders.cpp formats.cpp metadata.cpp stream.cpp streams.cpp tracer.cpp writer.cpp
  USES skein_formats)

if(SKEIN_BABELTRACE_INCLUDE_DIR)
  target_sources(skein_ctf PRIVATE babeltrace.cpp foreign_events.cpp mending.cpp own_events.cpp
                                   reader.cpp)
  target_link_libraries(skein_ctf PRIVATE skein_lttng)
  target_include_directories(skein_ctf SYSTEM PRIVATE ${SKEIN_BABELTRACE_INCLUDE_DIR})
else()
  target_sources(skein_ctf PRIVATE no_reader.cpp)
endif()
