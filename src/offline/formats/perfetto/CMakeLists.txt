skein_library(perfetto
  SOURCES atrace.cpp clocks.cpp descriptors.cpp event_reader.cpp flow_splicer.cpp formats.cpp interner.cpp
          packets.cpp profile_reader.cpp profile_writer.cpp reader.cpp sequence.cpp sequence_state.cpp
          writer.cpp
  USES skein_formats)
