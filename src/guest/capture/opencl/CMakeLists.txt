if(NOT SKEIN_OPENCL_INCLUDE_DIR)
  message(STATUS "Leaving out the source opencl: it needs opencl-c-headers")
  return()
endif()
skein_probe(${SKEIN_OPENCL_INCLUDE_DIR})
skein_error_names(opencl_errors ${SKEIN_OPENCL_INCLUDE_DIR}/CL/cl.h
                  "^#define (CL_[A-Z_]+) +(-[0-9]+)")

skein_source(opencl
  SOURCES collector.cpp devices.cpp enqueues.cpp zones.cpp layer.cpp memory.cpp queues.cpp
  EXPORTS clGetLayerInfo clInitLayer clInitLayerWithProperties clDeinitLayer
          skein_extension_calls
  USES skein_capture)
target_include_directories(skein_opencl SYSTEM PRIVATE ${SKEIN_OPENCL_INCLUDE_DIR})
target_compile_definitions(skein_opencl PRIVATE CL_TARGET_OPENCL_VERSION=300)
