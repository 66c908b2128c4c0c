skein_probe()

skein_source(llama
  SOURCES arrivals.cpp attach.cpp hooks.cpp slots.cpp
  EXPORTS ggml_backend_score
  USES skein_capture)
