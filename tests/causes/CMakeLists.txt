# Programs with one planted cause each, which score.py records. They know nothing of Skein.
if(SKEIN_SANITIZE)
  return()
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/causes/bin)
set(CMAKE_UNITY_BUILD OFF)

add_library(causes_ordinary STATIC native/ordinary.cpp)
target_compile_options(causes_ordinary PUBLIC -O2 -g)
target_include_directories(causes_ordinary PUBLIC .)
target_link_libraries(causes_ordinary PUBLIC Threads::Threads)
add_custom_target(causes_programs)

# planted(FOLDER NAMES name... [USES target...])
function(planted folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "NAMES;USES")
  foreach(name ${arg_NAMES})
    add_executable(causes_${name} ${folder}/${name}.cpp)
    set_target_properties(causes_${name} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(causes_${name} PRIVATE causes_ordinary ${arg_USES})
    add_dependencies(causes_programs causes_${name})
  endforeach()
endfunction()

planted(native NAMES archive convert game indexer jobs journal orders player quotes router sessions
                     shards solver uploader window)

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  add_library(causes_opencl INTERFACE)
  target_compile_definitions(causes_opencl INTERFACE CL_TARGET_OPENCL_VERSION=120)
  planted(opencl NAMES cells filters queries residual tiles weights USES causes_opencl OpenCL::OpenCL)
endif()

include(${PROJECT_SOURCE_DIR}/examples/shaders.cmake)
if(Vulkan_FOUND AND SKEIN_GLSLANG)
  set(words ${CMAKE_CURRENT_BINARY_DIR}/iterate.comp.inc)
  add_custom_command(OUTPUT ${words} DEPENDS vulkan/iterate.comp
    COMMAND ${SKEIN_GLSLANG} --quiet -V -x -o ${words} ${CMAKE_CURRENT_SOURCE_DIR}/vulkan/iterate.comp)
  add_library(causes_vulkan INTERFACE ${words})
  target_include_directories(causes_vulkan INTERFACE ${CMAKE_CURRENT_BINARY_DIR})
  planted(vulkan NAMES materials scene terrain USES causes_vulkan Vulkan::Vulkan)
endif()

pkg_check_modules(mpi QUIET IMPORTED_TARGET mpi-c)
if(mpi_FOUND)
  add_library(causes_mpi INTERFACE)
  target_compile_definitions(causes_mpi INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  planted(mpi NAMES mesh particles USES causes_mpi PkgConfig::mpi)
endif()

# Samples are estimates, so a program that is misjudged is recorded again.
add_test(NAME Causes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/score.py $<TARGET_FILE:skein_cli> --retries 3)
set_tests_properties(Causes PROPERTIES RUN_SERIAL ON SKIP_RETURN_CODE 77 TIMEOUT 1200)
