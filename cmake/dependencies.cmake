find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(dw REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(elf REQUIRED IMPORTED_TARGET libelf)
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)
# Debian compiles it, and elsewhere it is only a header.
pkg_check_modules(httplib IMPORTED_TARGET cpp-httplib)
if(NOT httplib_FOUND)
  find_path(SKEIN_HTTPLIB_INCLUDE_DIR httplib.h REQUIRED)
  add_library(PkgConfig::httplib INTERFACE IMPORTED)
  target_include_directories(PkgConfig::httplib INTERFACE ${SKEIN_HTTPLIB_INCLUDE_DIR})
endif()
pkg_check_modules(nghttp2 REQUIRED IMPORTED_TARGET libnghttp2)
find_path(SKEIN_CURL_INCLUDE_DIR curl/curl.h REQUIRED)  # the library is loaded when it is needed
find_program(SKEIN_ESBUILD esbuild REQUIRED)
# Optional: reads CTF. It too is loaded when it is needed.
find_path(SKEIN_BABELTRACE_INCLUDE_DIR babeltrace2/babeltrace.h)

# Optional: writes Parquet. Arrow's own CMake package would bring its builds of our other libraries.
find_path(SKEIN_ARROW_INCLUDE_DIR parquet/arrow/writer.h HINTS $ENV{ARROW_PREFIX}/include)
find_library(SKEIN_ARROW_LIBRARY arrow HINTS $ENV{ARROW_PREFIX}/lib)
find_library(SKEIN_PARQUET_LIBRARY parquet HINTS $ENV{ARROW_PREFIX}/lib)

# Optional: each is for one source, and only its headers are used.
find_package(Vulkan QUIET)
find_path(SKEIN_OPENCL_INCLUDE_DIR CL/cl_layer.h)
find_path(SKEIN_GLVND_INCLUDE_DIR glvnd/libglxabi.h)

set(cuda_roots ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT} $ENV{CUDA_PATH} $ENV{CUDA_HOME}
               /usr/local/cuda)
set(cuda_target targets/${CMAKE_SYSTEM_PROCESSOR}-linux)
set(in_cuda HINTS ${cuda_roots} PATH_SUFFIXES include ${cuda_target}/include extras/CUPTI/include)
find_path(SKEIN_NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h ${in_cuda})
find_path(SKEIN_CUDA_INCLUDE_DIR cuda.h ${in_cuda})
find_path(SKEIN_CUPTI_INCLUDE_DIR cupti.h ${in_cuda})
if(SKEIN_CUDA_INCLUDE_DIR AND SKEIN_CUPTI_INCLUDE_DIR)
  file(STRINGS ${SKEIN_CUDA_INCLUDE_DIR}/cuda.h cuda_version REGEX "^#define CUDA_VERSION")
  string(REGEX MATCH "[0-9]+" cuda_version "${cuda_version}")
  if(cuda_version GREATER_EQUAL 12000)
    set(SKEIN_CUPTI_INCLUDE_DIRS ${SKEIN_CUDA_INCLUDE_DIR} ${SKEIN_CUPTI_INCLUDE_DIR})
  endif()
endif()

# The peer that tests and benchmarks are also built against. The scripts set TRACY_PREFIX.
if(SKEIN_BUILD_TESTS OR SKEIN_BUILD_BENCH)
  find_library(TRACY_LIBRARY TracyClient HINTS $ENV{TRACY_PREFIX}/lib)
  find_path(TRACY_INCLUDE_DIR tracy/Tracy.hpp HINTS $ENV{TRACY_PREFIX}/include PATH_SUFFIXES tracy)
endif()
