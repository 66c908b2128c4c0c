skein_library(arrow SOURCES arrow.cpp USES skein_index)

# libskein-io.so: the public reader and writer.
add_library(skein-io SHARED reader.cpp records.cpp registry.cpp stacks.cpp storage.cpp tables.cpp
                            target.cpp writer.cpp)
add_library(skein::io ALIAS skein-io)
set_target_properties(skein-io PROPERTIES EXPORT_NAME io SOVERSION 1 INSTALL_RPATH $ORIGIN/skein/libraries
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(skein-io PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:include>)
target_compile_features(skein-io INTERFACE cxx_std_17)
target_link_libraries(skein-io PRIVATE skein_arrow simdjson::simdjson)
target_link_options(skein-io PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
