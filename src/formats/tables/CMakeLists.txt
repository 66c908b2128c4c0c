skein_library(tables
  SOURCES event_tables.cpp gpu_tables.cpp process_tables.cpp request_tables.cpp rows.cpp
          stack_tables.cpp tables.cpp
  USES skein_formats)
