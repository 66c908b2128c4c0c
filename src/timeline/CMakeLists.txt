skein_library(timeline
  SOURCES anchor_index.cpp cut.cpp deferred.cpp gap_findings.cpp placement.cpp self_time.cpp
          survey.cpp timeline.cpp zone_repair.cpp
  USES skein_model)
