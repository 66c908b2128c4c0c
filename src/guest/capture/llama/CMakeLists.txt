skein_probe()

# Preloaded into every process of a recording, sanitized or not, so it needs nothing but libc.
skein_source(llama SOURCES preload.cpp EXPORTS none USES ${CMAKE_DL_LIBS})
target_compile_options(skein_llama PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(skein_llama PRIVATE -fno-sanitize=all)

skein_source(llama-hooks
  SOURCES arrivals.cpp attach.cpp hooks.cpp slots.cpp
  EXPORTS none
  USES skein_capture)
