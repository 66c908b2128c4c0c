# The page is bundled once, and the assembler copies it into the program.
set(web ${PROJECT_SOURCE_DIR}/web)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/src/*.ts ${web}/src/*.css)
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/page)
add_custom_command(OUTPUT ${bundle}.js ${bundle}.css
  COMMAND ${SKEIN_ESBUILD} src/main.ts --bundle --minify --target=es2020 --log-level=warning
          --outfile=${bundle}.js
  WORKING_DIRECTORY ${web} DEPENDS ${web_sources} VERBATIM)
set_source_files_properties(document.cpp PROPERTIES
  COMPILE_DEFINITIONS "SKEIN_BUNDLE=\"${bundle}\"" OBJECT_DEPENDS "${bundle}.js;${bundle}.css")

skein_library(view
  SOURCES api.cpp cache.cpp document.cpp gate.cpp server.cpp session.cpp
          index/appender.cpp index/index.cpp index/indexer.cpp index/lane_writer.cpp
          index/layout.cpp index/overview.cpp index/page_codec.cpp index/placer.cpp index/tracks.cpp
          answers/event.cpp answers/find.cpp answers/flames.cpp answers/memory.cpp
          answers/picture.cpp answers/requests.cpp answers/sql.cpp answers/totals.cpp
  USES skein_render skein_sql)
target_link_libraries(skein_view PRIVATE PkgConfig::httplib)
