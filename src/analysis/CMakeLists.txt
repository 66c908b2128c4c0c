skein_library(analysis
  SOURCES device_use.cpp distribution.cpp memory.cpp report.cpp samples.cpp time_totals.cpp
    requests/explanation.cpp requests/figures.cpp requests/latencies.cpp requests/spread.cpp
  USES skein_timeline)
