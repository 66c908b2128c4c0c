# The sites of the sources' zones come into every trace, and should not tell where Skein was built.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/src/guest=skein)

# skein_source(NAME SOURCES file... EXPORTS symbol... [USES target...])
# The library lib/skein/libskein-NAME.so, which a traced program comes to load.
function(skein_source name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;EXPORTS;USES")
  add_library(skein_${name} MODULE ${arg_SOURCES})
  target_link_libraries(skein_${name} PRIVATE ${arg_USES})
  # Without the list, instantiations of standard templates would bind to the program's own. It
  # stays loaded, since its exit handlers, threads and zone sites outlive the API's use of it.
  set(exports ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
  file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: ${arg_EXPORTS}; local: *; };\n")
  target_link_options(skein_${name} PRIVATE
    LINKER:-z,nodelete LINKER:-z,now LINKER:--as-needed LINKER:--disable-new-dtags
    LINKER:--version-script=${exports})
  set_target_properties(skein_${name} PROPERTIES
    OUTPUT_NAME skein-${name}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/skein
    LINK_DEPENDS ${exports}
    INSTALL_RPATH "$ORIGIN/..;$ORIGIN/libraries"
    BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS skein_${name} LIBRARY DESTINATION lib/skein)
  add_dependencies(skein_sources skein_${name})
endfunction()
add_custom_target(skein_sources)

# skein_lurking_source(NAME LIBRARY name [PROGRAM name] SOURCES file...)
# For an API that has no way to load a tool: common/lurker.cpp is preloaded, and loads the rest.
function(skein_lurking_source name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LIBRARY;PROGRAM" "SOURCES")
  skein_source(${name}-hooks SOURCES ${arg_SOURCES} EXPORTS none USES skein_capture)
  # It comes into every process of a recording, sanitized or not, so it needs nothing but libc.
  skein_source(${name} SOURCES ../common/lurker.cpp EXPORTS none USES ${CMAKE_DL_LIBS})
  target_compile_definitions(skein_${name} PRIVATE
    SKEIN_AWAITED_LIBRARY="${arg_LIBRARY}" SKEIN_AWAITED_PROGRAM="${arg_PROGRAM}")
  target_compile_options(skein_${name} PRIVATE -fno-exceptions -fno-sanitize=all)
  target_link_options(skein_${name} PRIVATE -fno-sanitize=all)
endfunction()

# skein_probe([INCLUDE_DIRECTORY...]): gives this folder's probe.cpp to `skein doctor`.
function(skein_probe)
  target_sources(skein_probe PRIVATE probe.cpp)
  target_include_directories(skein_probe SYSTEM PRIVATE ${ARGN})
endfunction()

# skein_error_names(LIST HEADER PATTERN): writes "generated/LIST.inc", with an ErrorName for each line
# of the header that matches. The pattern's first group is the name, and its second the number.
function(skein_error_names list header pattern)
  file(STRINGS ${header} lines REGEX "${pattern}")
  set(entries "")
  foreach(line IN LISTS lines)
    if(line MATCHES "${pattern}")
      string(APPEND entries "{${CMAKE_MATCH_2}, \"${CMAKE_MATCH_1}\"},\n")
    endif()
  endforeach()
  if(entries STREQUAL "")
    message(FATAL_ERROR "${header} has no names of errors")
  endif()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/capture/generated/${list}.inc CONTENT "${entries}")
endfunction()

# skein_python_files(FILE...): puts them in the folder that goes on a recorded program's PYTHONPATH.
function(skein_python_files)
  foreach(file ${ARGN})
    configure_file(${file} ${PROJECT_BINARY_DIR}/lib/skein/python/${file} COPYONLY)
    install(FILES ${file} DESTINATION lib/skein/python)
  endforeach()
endfunction()

foreach(folder clock common heap markers probe python rocprofiler_v2 serving table)
  add_subdirectory(${folder})
endforeach()

skein_folders_in(../live/sources.def source_folders)
foreach(folder ${source_folders})
  target_sources(skein_source_table PRIVATE ${folder}/about.cpp)
  add_subdirectory(${folder})
endforeach()
