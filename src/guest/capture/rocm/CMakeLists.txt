skein_probe()

# The plugins for rocprofiler v2 use it too.
skein_library(hip_parameters SOURCES hip_parameters.cpp)

skein_source(rocm
  SOURCES api_calls.cpp counters.cpp origins.cpp rccl.cpp records.cpp tool.cpp
  EXPORTS rocprofiler_configure
  USES skein_hip_parameters skein_ranges)
