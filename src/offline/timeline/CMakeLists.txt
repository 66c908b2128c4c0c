skein_library(timeline
  SOURCES alignment.cpp anchor_index.cpp collectives.cpp cut.cpp deferred.cpp gap_findings.cpp meetings.cpp
          placement.cpp
          process_cut.cpp queue_waits.cpp sample_cut.cpp self_time.cpp survey.cpp timeline.cpp work_shares.cpp
          zone_repair.cpp
          memory/enclosing_zones.cpp memory/ledger.cpp memory/levels.cpp
          requests/adoption.cpp requests/assembly.cpp requests/charges.cpp requests/families.cpp
          requests/inference.cpp requests/ownership.cpp requests/packed.cpp requests/roster.cpp
          requests/service.cpp requests/shares.cpp
  USES skein_model)
