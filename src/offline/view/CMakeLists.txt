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
  SOURCES api.cpp document.cpp gate.cpp server.cpp session.cpp
          lanes/appender.cpp lanes/builder.cpp lanes/lane_file.cpp lanes/lane_writer.cpp
          lanes/layout.cpp lanes/overview.cpp lanes/page_codec.cpp lanes/placer.cpp lanes/tracks.cpp
          answers/event.cpp answers/find.cpp answers/flames.cpp answers/memory.cpp
          answers/picture.cpp answers/requests.cpp answers/sql.cpp answers/totals.cpp
  USES skein_questions skein_sql)
target_link_libraries(skein_view PRIVATE PkgConfig::httplib)
