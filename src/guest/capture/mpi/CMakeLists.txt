skein_probe()

skein_lurking_source(mpi LIBRARY libmpi
  SOURCES collectives.cpp communicators.cpp hooks.cpp library.cpp messages.cpp)

configure_file(_skein_mpi.py ${PROJECT_BINARY_DIR}/lib/skein/python/_skein_mpi.py COPYONLY)
install(FILES _skein_mpi.py DESTINATION lib/skein/python)
# As in the recorder, these make a thread's variables quicker to reach.
if(SKEIN_HAS_TLS_DESCRIPTORS)
  target_compile_options(skein_mpi-hooks PRIVATE -mtls-dialect=gnu2)
endif()
