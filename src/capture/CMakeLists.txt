# skein_source(NAME SOURCES file... EXPORTS symbol... [USES target...])
# The library lib/skein/libskein-NAME.so, which a traced program comes to load.
function(skein_source name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;EXPORTS;USES")
  add_library(skein_${name} MODULE ${arg_SOURCES})
  target_link_libraries(skein_${name} PRIVATE ${arg_USES})
  # Without the list, instantiations of standard templates would bind to the program's own. It
  # stays loaded, since its exit handlers, threads and zone sites outlive the API's use of it.
  set(exports ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
  file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: ${arg_EXPORTS}; local: *; };\n")
  target_link_options(skein_${name} PRIVATE
    LINKER:-z,nodelete LINKER:--as-needed LINKER:--version-script=${exports})
  set_target_properties(skein_${name} PROPERTIES
    OUTPUT_NAME skein-${name}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/skein
    LINK_DEPENDS ${exports}
    INSTALL_RPATH $ORIGIN/..
    BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS skein_${name} LIBRARY DESTINATION lib/skein)
  add_dependencies(skein_sources skein_${name})
endfunction()
add_custom_target(skein_sources)

# skein_optional_source(FOLDER IS_POSSIBLE WHAT_IT_NEEDS)
function(skein_optional_source folder is_possible needs)
  if(is_possible)
    add_subdirectory(${folder})
  else()
    message(STATUS "Leaving out the source ${folder}: it needs ${needs}")
  endif()
endfunction()

foreach(folder clock common heap markers rocm rocprofiler_v2 probe)
  add_subdirectory(${folder})
endforeach()
skein_optional_source(vulkan "${Vulkan_FOUND}" libvulkan-dev)
skein_optional_source(opencl "${SKEIN_OPENCL_INCLUDE_DIR}" opencl-c-headers)
skein_optional_source(cuda "${SKEIN_CUPTI_INCLUDE_DIRS}" "the headers of CUDA and CUPTI")
skein_optional_source(nvtx "${SKEIN_NVTX_INCLUDE_DIR}" "the headers of NVTX")
