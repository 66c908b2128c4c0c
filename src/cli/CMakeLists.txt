skein_library(grammar
  SOURCES grammar/arguments.cpp grammar/completion.cpp grammar/manual.cpp grammar/reading.cpp
          grammar/recording.cpp grammar/sampling_rule.cpp grammar/values.cpp
  USES skein_collector skein_questions CLI11::CLI11)
target_compile_definitions(skein_grammar PRIVATE SKEIN_VERSION="${PROJECT_VERSION}")
# Parsing a command line need not be fast, and optimising CLI11 in full takes half a minute. With no
# optimisation at all, the linker would give the whole program these copies of the standard templates.
if(SKEIN_SANITIZE)
  target_compile_options(skein_grammar PRIVATE -O0)
else()
  target_compile_options(skein_grammar PRIVATE -O1)
endif()
set_target_properties(skein_grammar PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

add_executable(skein_cli arrow.cpp checkup.cpp control.cpp diff.cpp doctor.cpp export.cpp main.cpp
                         reading.cpp record.cpp report.cpp results.cpp sql.cpp terminal.cpp view.cpp)
set_target_properties(skein_cli PROPERTIES OUTPUT_NAME skein)
target_link_libraries(skein_cli PRIVATE skein_arrow skein_grammar skein_sql skein_view)
add_dependencies(skein_cli skein_witness)
if(TARGET skein-parquet)
  add_dependencies(skein_cli skein-parquet)
endif()
