# One program for each tracer.
function(skein_workload tracer)
  add_executable(workload-${tracer} ${tracer}.cpp)
  target_link_libraries(workload-${tracer} PRIVATE ${ARGN})
  add_dependencies(skein-bench workload-${tracer})
endfunction()

skein_workload(none)
skein_workload(counter)
skein_workload(skein skein::skein)

# For the benchmark of the writers.
find_package(nlohmann_json REQUIRED)
skein_workload(launches skein::io)
skein_workload(nlohmann nlohmann_json::nlohmann_json)
skein_workload(sqlite SQLite::SQLite3)

# For the benchmark of the reader.
skein_workload(kineto fmt::fmt)

pkg_check_modules(lttng QUIET IMPORTED_TARGET lttng-ust>=2.13)
if(lttng_FOUND)
  skein_workload(lttng PkgConfig::lttng)
  target_include_directories(workload-lttng PRIVATE .)
endif()

# bench/run installs Tracy's client and sets TRACY_PREFIX.
find_library(TRACY_LIBRARY TracyClient HINTS $ENV{TRACY_PREFIX}/lib)
find_path(TRACY_INCLUDE_DIR tracy/Tracy.hpp HINTS $ENV{TRACY_PREFIX}/include PATH_SUFFIXES tracy)
if(TRACY_LIBRARY AND TRACY_INCLUDE_DIR)
  skein_workload(tracy ${TRACY_LIBRARY})
  target_include_directories(workload-tracy SYSTEM PRIVATE ${TRACY_INCLUDE_DIR})
  target_compile_definitions(workload-tracy PRIVATE TRACY_ENABLE)
endif()
