skein_probe()

# Preloaded into every process of a recording, sanitized or not, so it needs nothing but libc.
skein_source(roctx SOURCES preload.cpp EXPORTS roctx* USES ${CMAKE_DL_LIBS})
target_include_directories(skein_roctx PRIVATE ${PROJECT_SOURCE_DIR}/src/guest)
target_compile_options(skein_roctx PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(skein_roctx PRIVATE -fno-sanitize=all)
