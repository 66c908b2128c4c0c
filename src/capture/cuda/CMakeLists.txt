skein_source(cuda
  SOURCES activities.cpp api_calls.cpp cupti.cpp injection.cpp
  EXPORTS InitializeInjection
  USES skein_capture)
target_include_directories(skein_cuda SYSTEM PRIVATE ${SKEIN_CUPTI_INCLUDE_DIRS})
