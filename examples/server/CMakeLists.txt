find_package(OpenCL QUIET)
if(NOT OpenCL_FOUND)
  message(STATUS "Leaving out the example server: it needs ocl-icd-opencl-dev")
  return()
endif()

add_executable(skein-example-server batcher.cpp layer.cpp server.cpp triton_log.cpp)
target_link_libraries(skein-example-server
  PRIVATE skein::skein OpenCL::OpenCL PkgConfig::httplib Threads::Threads)
target_compile_definitions(skein-example-server PRIVATE CL_TARGET_OPENCL_VERSION=120)

add_executable(skein-example-client client.cpp)
target_link_libraries(skein-example-client PRIVATE CLI11::CLI11 PkgConfig::httplib Threads::Threads)
