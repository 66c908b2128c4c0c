# CPack runs this between installing the files and packing them. It adds the libraries that they need.
include(${CMAKE_CURRENT_LIST_DIR}/licences.cmake)
set(prefix ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
set(licences ${prefix}/share/doc/skein/licences)

# bundle(FOLDER LEFT_OUT PROGRAM): copies what the program, as it was built, has the loader find.
function(bundle folder left_out program)
  execute_process(COMMAND ldd ${program} OUTPUT_VARIABLE found COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^\t]+ => [^\n]+" lines "${found}")
  file(MAKE_DIRECTORY ${folder})
  foreach(line ${lines})
    if(NOT line MATCHES "^([^ ]+) => (/.*) \\(0x")
      message(FATAL_ERROR "${program} needs ${line}")
    endif()
    set(name ${CMAKE_MATCH_1})
    set(library ${CMAKE_MATCH_2})
    if(NOT name MATCHES "^(${left_out})\\.so" AND NOT EXISTS ${folder}/${name})
      execute_process(COMMAND strip --strip-debug ${library} -o ${folder}/${name}
                      COMMAND_ERROR_IS_FATAL ANY)
      add_licence_of(${library} ${licences})
    endif()
  endforeach()
endfunction()

# The libraries of C must match the system's loader, and those of C++ a program's own.
set(of_c "lib(c|m|dl|rt|pthread|resolv|util)")
set(of_both "${of_c}|libgcc_s|libstdc\\+\\+")
bundle(${prefix}/lib/skein/libraries ${of_both} ${CPACK_SKEIN_BUILT}/bin/skein)
foreach(header ${CPACK_SKEIN_COMPILED_IN})
  add_licence_of(${header} ${licences})
endforeach()

# Only Debian has this one, so it needs a newer glibc than the wheel may ask for.
if(CPACK_SKEIN_CTF_PLUGIN AND NOT CPACK_GENERATOR STREQUAL wheel)
  bundle(${prefix}/lib/skein/libraries ${of_both} ${CPACK_SKEIN_CTF_PLUGIN})
  file(COPY ${CPACK_SKEIN_CTF_PLUGIN} DESTINATION ${prefix}/lib/skein/libraries)
endif()

# Arrow needs a newer libstdc++ than auditwheel allows, even in a wheel that brings it.
if(CPACK_GENERATOR STREQUAL wheel)
  file(REMOVE ${prefix}/lib/skein/skein-parquet)
endif()
# Arrow's are kept apart, so that Skein does not take its libcurl for the system's.
if(EXISTS ${prefix}/lib/skein/skein-parquet)
  bundle(${prefix}/lib/skein/arrow ${of_c} ${CPACK_SKEIN_BUILT}/lib/skein/skein-parquet)
  file(RPATH_SET FILE ${prefix}/lib/skein/skein-parquet NEW_RPATH $ORIGIN/arrow)
endif()

# conda-forge's compiler has every program look in its own folder first.
file(GLOB_RECURSE programs ${prefix}/bin/* ${prefix}/lib/*)
list(FILTER programs EXCLUDE REGEX "/lib/skein/(libraries|arrow)/")
foreach(program ${programs})
  execute_process(COMMAND objdump -p ${program} OUTPUT_VARIABLE headers ERROR_QUIET)
  if(NOT IS_SYMLINK ${program} AND headers MATCHES "R(UN)?PATH +([^\n]*)")
    string(REPLACE : ";" folders ${CMAKE_MATCH_2})
    list(FILTER folders INCLUDE REGEX "^\\$ORIGIN")
    list(JOIN folders : folders)
    if(folders STREQUAL "")
      file(RPATH_REMOVE FILE ${program})
    else()
      file(RPATH_SET FILE ${program} NEW_RPATH ${folders})
    endif()
  endif()
endforeach()
