if(NOT SKEIN_CUPTI_INCLUDE_DIRS)
  message(WARNING "This build CANNOT RECORD CUDA: it needs the headers of CUDA and CUPTI. "
                  "Set CUDAToolkit_ROOT, or put micromamba on the PATH and use scripts/demo.")
  return()
endif()
skein_probe()
skein_error_names(cuda_driver_errors ${SKEIN_CUDA_INCLUDE_DIR}/cuda.h
                  "^ +(CUDA_ERROR_[A-Z0-9_]+) += +([0-9]+)")
skein_error_names(cuda_runtime_errors ${SKEIN_CUDA_INCLUDE_DIR}/driver_types.h
                  "^ +(cudaError[A-Za-z0-9]+) += +([0-9]+)")

skein_source(cuda
  SOURCES activities.cpp api_calls.cpp buffers.cpp cupti.cpp guest_calls.cpp injection.cpp monitor.cpp
          origins.cpp pools.cpp search.cpp streams.cpp subscription.cpp tracing.cpp
  EXPORTS InitializeInjection skein_cuda_in_collective skein_cuda_name_stream
  USES skein_capture)
target_include_directories(skein_cuda SYSTEM PRIVATE ${SKEIN_CUPTI_INCLUDE_DIRS})
