# The .deb and the tarball, which `cpack` makes in the build's folder.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME skein-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Skein project")
set(CPACK_PACKAGE_DESCRIPTION
  "Skein records zones, allocations, GPU work and inference requests on one\n"
  "timeline, tells where time and memory went, and reads and writes the\n"
  "formats of other profilers.")
string(JOIN "" CPACK_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libcurl4)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libdebuginfod1)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)

# It runs on the staged files, so that `cmake --install` stays plain.
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/stage.cmake)
if(babeltrace_FOUND)
  set(CPACK_SKEIN_CTF_PLUGIN ${babeltrace_LIBDIR}/babeltrace2/plugins/babeltrace-plugin-ctf.so)
endif()
include(CPack)
