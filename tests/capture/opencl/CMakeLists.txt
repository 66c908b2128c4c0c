add_executable(opencl_workload workload.cpp)
target_link_libraries(opencl_workload PRIVATE OpenCL::OpenCL Threads::Threads)
target_compile_definitions(opencl_workload PRIVATE CL_TARGET_OPENCL_VERSION=300
                                                   CL_USE_DEPRECATED_OPENCL_1_2_APIS)

skein_test(opencl SOURCES opencl_test.cpp USES skein_test_capture RUNS opencl_workload)
