# CPack runs this between installing the files and packing them.
set(prefix ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})

# Arrow is larger than all the rest, and Debian has no package of it to depend on.
file(REMOVE ${prefix}/lib/skein/skein-parquet)

# The terms of the Debian package that owns a file, and the version whose source Debian keeps.
function(add_licence_of name)
  execute_process(COMMAND dpkg-query --search */${name} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" owner "${owner}")
  set(terms /usr/share/doc/${owner}/copyright)
  if(NOT EXISTS ${terms})
    message(WARNING "The licence of ${name} was not found; add it before you pass the package on")
    return()
  endif()
  execute_process(COMMAND dpkg-query --show "--showformat=\${Version}" ${owner} OUTPUT_VARIABLE version)
  string(REGEX REPLACE "^[0-9]+:" "" version ${version})
  set(folder ${prefix}/share/doc/skein/licences)
  file(MAKE_DIRECTORY ${folder}/common-licenses)
  file(COPY_FILE ${terms} ${folder}/${owner}_${version})

  # Debian keeps the longer texts apart.
  file(READ ${terms} text)
  string(REGEX MATCHALL "common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" cited "${text}")
  foreach(licence ${cited})
    if(EXISTS /usr/share/${licence})
      file(COPY_FILE /usr/share/${licence} ${folder}/${licence})
    endif()
  endforeach()
endfunction()

# These are compiled in.
add_licence_of(CLI/CLI.hpp)
add_licence_of(protozero/varint.hpp)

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
file(MAKE_DIRECTORY ${bundle})

foreach(library ${libraries} ${CPACK_SKEIN_CTF_PLUGIN})
  cmake_path(GET library FILENAME name)
  file(COPY_FILE ${library} ${bundle}/${name})
  add_licence_of(${name})
endforeach()
