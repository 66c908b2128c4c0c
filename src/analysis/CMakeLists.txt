skein_library(analysis
  SOURCES device_use.cpp distribution.cpp report.cpp time_totals.cpp
  USES skein_timeline)
