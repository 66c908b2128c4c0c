skein_library(model SOURCES batch.cpp events.cpp findings.cpp USES skein_base)
