skein_library(io SOURCES copies.cpp decode.cpp filters.cpp formats.cpp input.cpp inputs.cpp
                     replacing.cpp scan.cpp unknown_format.cpp
  USES skein_store skein_tables skein_timeline skein_every_format)

# libskein-io.so: the public reader and writer.
add_library(skein-io SHARED api/arrow.cpp api/reader.cpp api/records.cpp api/registry.cpp
                            api/stacks.cpp api/storage.cpp api/tables.cpp api/target.cpp api/writer.cpp)
add_library(skein::io ALIAS skein-io)
set_target_properties(skein-io PROPERTIES EXPORT_NAME io SOVERSION 1 INSTALL_RPATH $ORIGIN/skein/libraries
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
target_include_directories(skein-io PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:include>)
target_compile_features(skein-io INTERFACE cxx_std_17)
target_link_libraries(skein-io PRIVATE skein_io simdjson::simdjson)
target_link_options(skein-io PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
