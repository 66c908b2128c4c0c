skein_library(analysis
  SOURCES comparison.cpp device_use.cpp diagnosis.cpp distribution.cpp hta_conventions.cpp
          memory.cpp narrow.cpp ranks.cpp report.cpp samples.cpp statistics.cpp time_totals.cpp
          history/critical_path.cpp history/gpu_figures.cpp history/history.cpp history/places.cpp
          history/start_up.cpp history/steps.cpp
          requests/explanation.cpp requests/figures.cpp requests/latencies.cpp requests/spread.cpp
  USES skein_timeline)
