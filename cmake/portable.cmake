# A toolchain file for the packages, which run on glibc 2.28 and with the libstdc++ of GCC 8.
# SKEIN_PORTABLE names a prefix with conda-forge's compiler, sysroot and libraries, as scripts/package
# makes it.
set(CMAKE_PREFIX_PATH $ENV{SKEIN_PORTABLE})
set(ENV{PKG_CONFIG_LIBDIR} ${CMAKE_PREFIX_PATH}/lib/pkgconfig)
file(GLOB CMAKE_C_COMPILER ${CMAKE_PREFIX_PATH}/bin/*-conda-linux-gnu-gcc)
file(GLOB CMAKE_CXX_COMPILER ${CMAKE_PREFIX_PATH}/bin/*-conda-linux-gnu-g++)

# Headers with no library behind them, such as Vulkan's, are this machine's. They come last, so
# that none of its C library's is used.
set(CMAKE_C_FLAGS_INIT "-idirafter /usr/include")
set(CMAKE_CXX_FLAGS_INIT "-idirafter /usr/include")
file(GLOB Vulkan_LIBRARY /usr/lib/*-linux-gnu/libvulkan.so)  # CMake insists on it; nothing links it
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT
      "-static-libstdc++ -Wl,--as-needed,--gc-sections,-rpath-link,${CMAKE_PREFIX_PATH}/lib")
endforeach()
# The prefix has GNU's iconv.h, which hides that of the C library.
set(CMAKE_CXX_STANDARD_LIBRARIES ${CMAKE_PREFIX_PATH}/lib/libiconv.so)
