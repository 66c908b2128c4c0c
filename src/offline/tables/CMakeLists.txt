skein_library(tables
  SOURCES context.cpp event_tables.cpp gpu_tables.cpp portion.cpp process_tables.cpp
          request_tables.cpp sampled_threads.cpp stack_tables.cpp tables.cpp
  USES skein_model)
