skein_probe()

skein_lurking_source(mpi LIBRARY libmpi
  SOURCES collectives.cpp communicators.cpp hooks.cpp library.cpp messages.cpp)

configure_file(_skein_mpi.py ${PROJECT_BINARY_DIR}/lib/skein/python/_skein_mpi.py COPYONLY)
install(FILES _skein_mpi.py DESTINATION lib/skein/python)
