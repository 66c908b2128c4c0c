skein_library(render
  SOURCES explanation_text.cpp fit.cpp json.cpp page.cpp report_json.cpp report_text.cpp
    requests_json.cpp requests_text.cpp table.cpp
  USES skein_analysis)
