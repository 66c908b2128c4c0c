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
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libcurl4)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libdebuginfod1)

# Every package brings all libraries but those of C and C++.
execute_process(COMMAND ${CMAKE_C_COMPILER} -dM -E -include features.h -x c /dev/null
                OUTPUT_VARIABLE macros)
string(REGEX MATCH "__GLIBC_MINOR__ ([0-9]+)" unused "${macros}")
set(glibc 2.${CMAKE_MATCH_1})
string(REGEX MATCH "^[0-9]+" gcc ${CMAKE_CXX_COMPILER_VERSION})
if(CMAKE_EXE_LINKER_FLAGS MATCHES -static-libstdc)
  set(gcc 8)
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${glibc}), libstdc++6 (>= ${gcc})")

# It runs on the staged files, so that `cmake --install` stays plain.
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/stage.cmake)
set(CPACK_SKEIN_BUILT ${PROJECT_BINARY_DIR})
find_file(SKEIN_CLI11_HEADER CLI/CLI.hpp)
find_file(SKEIN_PROTOZERO_HEADER protozero/varint.hpp)
find_file(SKEIN_HTTPLIB_HEADER httplib.h)
set(CPACK_SKEIN_COMPILED_IN ${SKEIN_CLI11_HEADER} ${SKEIN_PROTOZERO_HEADER} ${SKEIN_HTTPLIB_HEADER})
file(GLOB CPACK_SKEIN_CTF_PLUGIN
     /usr/lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu/babeltrace2/plugins/babeltrace-plugin-ctf.so)
include(CPack)
