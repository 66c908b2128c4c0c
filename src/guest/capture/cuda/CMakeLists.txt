if(NOT SKEIN_CUPTI_INCLUDE_DIRS)
  message(STATUS "Leaving out the source cuda: it needs the headers of CUDA and CUPTI")
  return()
endif()
skein_probe()

skein_source(cuda
  SOURCES activities.cpp api_calls.cpp buffers.cpp cupti.cpp guest_calls.cpp injection.cpp search.cpp
          subscription.cpp tracing.cpp
  EXPORTS InitializeInjection
  USES skein_capture)
target_include_directories(skein_cuda SYSTEM PRIVATE ${SKEIN_CUPTI_INCLUDE_DIRS})
