skein_probe()

skein_source(pytorch
  SOURCES attach.cpp layout.cpp lines.cpp modules.cpp operators.cpp shapes.cpp sites.cpp tensors.cpp
          zones.cpp
  EXPORTS skein_pytorch_attach skein_pytorch_refuse
  USES skein_capture)
if(SKEIN_HAS_TLS_DESCRIPTORS)
  target_compile_options(skein_pytorch PRIVATE -mtls-dialect=gnu2)
endif()

# The folder that goes on a recorded program's PYTHONPATH.
foreach(file sitecustomize.py _skein_pytorch.py)
  configure_file(${file} ${PROJECT_BINARY_DIR}/lib/skein/pytorch/${file} COPYONLY)
  install(FILES ${file} DESTINATION lib/skein/pytorch)
endforeach()
