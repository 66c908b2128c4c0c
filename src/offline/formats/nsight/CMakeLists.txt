skein_library(nsight
  SOURCES call_chains.cpp calls.cpp entities.cpp formats.cpp gpu_work.cpp metrics.cpp mpi.cpp
          nvtx.cpp payloads.cpp reader.cpp report_file.cpp samples.cpp stream_waits.cpp strings.cpp
          tables.cpp waits.cpp
  USES skein_sqlite)
