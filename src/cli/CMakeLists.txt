add_executable(skein_cli arguments.cpp checkup.cpp control.cpp diff.cpp doctor.cpp export.cpp
                         main.cpp reading.cpp record.cpp report.cpp results.cpp sampling_rule.cpp
                         sql.cpp terminal.cpp view.cpp)
set_target_properties(skein_cli PROPERTIES OUTPUT_NAME skein)
target_link_libraries(skein_cli PRIVATE skein_collector skein_io skein_render skein_sql skein_view
                                        CLI11::CLI11)
if(TARGET skein-parquet)
  add_dependencies(skein_cli skein-parquet)
endif()
# Parsing a command line need not be fast, and optimising CLI11 takes half a minute.
set_source_files_properties(arguments.cpp PROPERTIES
  COMPILE_DEFINITIONS SKEIN_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -O0)
