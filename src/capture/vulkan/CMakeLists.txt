add_library(skein_vulkan MODULE
  alignment.cpp batches.cpp blocks.cpp collector.cpp command_buffers.cpp device.cpp findings.cpp
  image.cpp layer.cpp names.cpp physical_device.cpp queue.cpp recording.cpp reporter.cpp
  submission.cpp
  hooks/command_buffers.cpp hooks/lifetime.cpp hooks/objects.cpp hooks/queues.cpp
  hooks/transfers.cpp hooks/work.cpp hooks/zones.cpp)
target_include_directories(skein_vulkan SYSTEM PRIVATE ${Vulkan_INCLUDE_DIRS})
# A layer calls the next layer, never the loader.
target_compile_definitions(skein_vulkan PRIVATE VK_NO_PROTOTYPES)
target_link_libraries(skein_vulkan PRIVATE skein::skein skein_clock Threads::Threads)
# The loader unloads a layer with each instance, but its exit handler and zone sites must stay.
target_link_options(skein_vulkan PRIVATE
  LINKER:-z,nodelete LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(skein_vulkan PROPERTIES
  OUTPUT_NAME skein-vulkan
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/skein
  INSTALL_RPATH $ORIGIN/..
  BUILD_WITH_INSTALL_RPATH ON)

# Outside the loader's own search path: only `skein record` makes the layer visible.
set(manifests share/skein/vulkan/implicit_layer.d)
configure_file(manifest.json ${PROJECT_BINARY_DIR}/${manifests}/skein.json COPYONLY)
install(TARGETS skein_vulkan LIBRARY DESTINATION lib/skein)
install(FILES manifest.json DESTINATION ${manifests} RENAME skein.json)
