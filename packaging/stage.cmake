# CPack runs this between installing the files and packing them.
set(prefix ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})

# Arrow is larger than all the rest, and Debian has no package of it to depend on.
file(REMOVE ${prefix}/lib/skein/skein-parquet)

if(CPACK_GENERATOR STREQUAL DEB)
  return()
endif()

# The tarball brings every library but those of C and C++, which must match the system's loader.
set(bundle ${prefix}/lib/skein/libraries)
file(GET_RUNTIME_DEPENDENCIES
  EXECUTABLES ${prefix}/bin/skein
  MODULES ${CPACK_SKEIN_CTF_PLUGIN}
  RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+))\\.so")
file(MAKE_DIRECTORY ${bundle} ${prefix}/share/doc/skein/licences)

foreach(library ${libraries} ${CPACK_SKEIN_CTF_PLUGIN})
  cmake_path(GET library FILENAME name)
  file(COPY_FILE ${library} ${bundle}/${name})

  # Each one's terms, and the version whose source Debian keeps.
  execute_process(COMMAND dpkg-query --search */${name} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" owner "${owner}")
  if(NOT EXISTS /usr/share/doc/${owner}/copyright)
    message(WARNING "The licence of ${name} was not found; add it before you pass the tarball on")
    continue()
  endif()
  execute_process(COMMAND dpkg-query --show "--showformat=\${Version}" ${owner} OUTPUT_VARIABLE version)
  string(REGEX REPLACE "^[0-9]+:" "" version ${version})
  file(COPY_FILE /usr/share/doc/${owner}/copyright ${prefix}/share/doc/skein/licences/${owner}_${version})
endforeach()
