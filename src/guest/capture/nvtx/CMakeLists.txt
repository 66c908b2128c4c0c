if(NOT SKEIN_NVTX_INCLUDE_DIR)
  message(WARNING "This build CANNOT RECORD NVTX: it needs the headers of NVTX. "
                  "Set CUDAToolkit_ROOT, or put micromamba on the PATH and use scripts/demo.")
  return()
endif()
skein_probe(${SKEIN_NVTX_INCLUDE_DIR})

skein_source(nvtx
  SOURCES extensions.cpp injection.cpp names.cpp nccl.cpp payloads.cpp
  EXPORTS InitializeInjectionNvtx2 InitializeInjectionNvtxExtension
  USES skein_ranges)
target_include_directories(skein_nvtx SYSTEM PRIVATE ${SKEIN_NVTX_INCLUDE_DIR})
target_compile_definitions(skein_nvtx PRIVATE NVTX_NO_IMPL)
