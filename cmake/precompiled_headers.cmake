# A target can use a precompiled header only if it is compiled with just the same options.
#
# The tests always have theirs. The product's pays where it is not optimised, since parsing is then
# much of the work. Elsewhere it would gain little, and keep ccache from serving other clones.

# skein_precompile(NAME [HEADER...]): a target that holds these and the common headers.
function(skein_precompile name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src/common)
  target_precompile_headers(${name} PRIVATE
    <algorithm> <array> <atomic> <chrono> <cmath> <deque> <filesystem> <fstream> <functional> <map>
    <memory> <mutex> <optional> <ranges> <set> <span> <sstream> <string> <thread> <unordered_map>
    <unordered_set> <variant> <vector> <fmt/core.h> ${ARGN})
  target_link_libraries(${name} PRIVATE fmt::fmt)
endfunction()

if(SKEIN_PRECOMPILE_HEADERS)
  skein_precompile(skein_headers <model/stream.hpp>)
  target_compile_options(skein_headers PRIVATE ${skein_fuzzer_options})
endif()
