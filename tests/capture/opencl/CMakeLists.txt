foreach(program new_loader tracy workload)
  add_executable(opencl_${program} ${program}.cpp)
  target_link_libraries(opencl_${program} PRIVATE OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
  target_compile_definitions(opencl_${program} PRIVATE CL_TARGET_OPENCL_VERSION=300
                                                       CL_USE_DEPRECATED_OPENCL_1_2_APIS)
endforeach()
target_link_libraries(opencl_tracy PRIVATE skein::tracy)

skein_test(opencl SOURCES opencl_test.cpp USES skein_test_capture
           RUNS opencl_new_loader opencl_tracy opencl_workload)
