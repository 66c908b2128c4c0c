skein_probe()

skein_source(rocm
  SOURCES api_calls.cpp records.cpp tool.cpp
  EXPORTS rocprofiler_configure
  USES skein_ranges)
