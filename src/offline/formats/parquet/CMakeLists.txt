skein_library(parquet SOURCES formats.cpp helper.cpp writer.cpp USES skein_formats skein_tables)

if(NOT SKEIN_ARROW_INCLUDE_DIR OR NOT SKEIN_ARROW_LIBRARY OR NOT SKEIN_PARQUET_LIBRARY)
  message(STATUS "Leaving out Parquet: it needs Arrow's libparquet; ARROW_PREFIX may say where")
  return()
endif()
# A program of its own: Arrow takes longer to load than most commands take to run, and may bring a
# C++ library that is newer than the compiler's.
add_executable(skein-parquet helper_main.cpp)
target_include_directories(skein-parquet PRIVATE ${PROJECT_SOURCE_DIR}/src/common
                                                 ${PROJECT_SOURCE_DIR}/src/offline)
target_include_directories(skein-parquet SYSTEM PRIVATE ${SKEIN_ARROW_INCLUDE_DIR})
target_link_libraries(skein-parquet PRIVATE ${SKEIN_PARQUET_LIBRARY} ${SKEIN_ARROW_LIBRARY})
target_compile_options(skein-parquet PRIVATE -fno-sanitize=all)
target_link_options(skein-parquet PRIVATE -fno-sanitize=all LINKER:--allow-shlib-undefined)
set_target_properties(skein-parquet PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/skein INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS skein-parquet RUNTIME DESTINATION lib/skein)
