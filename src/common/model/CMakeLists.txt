skein_library(model SOURCES call_stacks.cpp commands.cpp events.cpp finding_kinds.cpp
              findings.cpp kernel_families.cpp open_zones.cpp operator_work.cpp parcel.cpp
              phases.cpp read_ahead.cpp tokens.cpp values.cpp vocabulary.cpp
  USES skein_base skein_masking)
