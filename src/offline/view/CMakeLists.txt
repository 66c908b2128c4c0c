# The page is bundled once, and the assembler copies it into the program.
set(web ${PROJECT_SOURCE_DIR}/web)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/src/*.ts ${web}/src/*.css)
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/page)
add_custom_command(OUTPUT ${bundle}.js ${bundle}.css
  COMMAND ${SKEIN_ESBUILD} src/main.ts --bundle --minify --target=es2020 --log-level=warning
          --outfile=${bundle}.js
  WORKING_DIRECTORY ${web} DEPENDS ${web_sources} VERBATIM)
# A compiler cache does not see what the assembler reads, so a header stands for that.
add_custom_command(OUTPUT ${bundle}.hpp
  COMMAND cat ${bundle}.js ${bundle}.css | cksum | sed "s,^,// ," > ${bundle}.hpp
  DEPENDS ${bundle}.js ${bundle}.css VERBATIM)
set_source_files_properties(document.cpp PROPERTIES
  COMPILE_DEFINITIONS "SKEIN_BUNDLE=\"${bundle}\"" OBJECT_DEPENDS ${bundle}.hpp
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

skein_library(view
  SOURCES api.cpp document.cpp export.cpp gate.cpp server.cpp session.cpp
          lanes/appender.cpp lanes/builder.cpp lanes/kept_trail.cpp lanes/lane_file.cpp
          lanes/lane_writer.cpp lanes/layout.cpp lanes/overview.cpp lanes/page_codec.cpp
          lanes/placer.cpp lanes/stack_labels.cpp lanes/tracks.cpp
          live/follower.cpp live/past.cpp live/recent_feed.cpp live/shears.cpp
          chapters/branches.cpp chapters/census.cpp chapters/chapters.cpp chapters/lengths.cpp
          chapters/piece.cpp chapters/tally.cpp memory/histories.cpp memory/ledger.cpp
          answers/arrows.cpp answers/asking.cpp answers/call_tree.cpp answers/contrast.cpp
          answers/event.cpp answers/find.cpp answers/flames.cpp answers/instances.cpp
          answers/latencies.cpp answers/matcher.cpp answers/memory.cpp answers/picture.cpp
          answers/source.cpp answers/sql.cpp answers/story.cpp answers/sums.cpp answers/totals.cpp
  USES skein_questions skein_sql)
target_link_libraries(skein_view PRIVATE PkgConfig::httplib)
