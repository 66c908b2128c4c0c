skein_library(render SOURCES fields.cpp fit.cpp json.cpp json_page.cpp page.cpp table.cpp text_page.cpp
  USES skein_model)
