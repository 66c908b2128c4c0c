skein_library(render
  SOURCES fit.cpp json.cpp report_json.cpp report_text.cpp table.cpp
  USES skein_analysis)
