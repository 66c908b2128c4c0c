skein_library(render
  SOURCES comparison.cpp diagnosis.cpp evidence_json.cpp evidence_text.cpp explanation_text.cpp
          fit.cpp json.cpp json_page.cpp memory.cpp page.cpp report_json.cpp report_text.cpp
          requests_json.cpp requests_text.cpp samples.cpp table.cpp text_page.cpp
  USES skein_analysis)
