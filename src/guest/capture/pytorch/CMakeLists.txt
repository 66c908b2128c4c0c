skein_probe()

skein_source(pytorch
  SOURCES attach.cpp layout.cpp lines.cpp modules.cpp operators.cpp shapes.cpp sites.cpp tensors.cpp
          zones.cpp
  EXPORTS skein_pytorch_attach skein_pytorch_refuse
  USES skein_capture)
if(SKEIN_HAS_TLS_DESCRIPTORS)
  target_compile_options(skein_pytorch PRIVATE -mtls-dialect=gnu2)
endif()
skein_python_files(_skein_pytorch.py)
