# MPI cannot simply load a sanitized build of the recorder.
if(SKEIN_SANITIZE)
  return()
endif()

# It builds its programs with each MPI's own compiler. Its ranks spin, so it runs alone.
add_test(NAME Mpi COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/mpi_test.py)
set_tests_properties(Mpi PROPERTIES
  ENVIRONMENT SKEIN_BUILD=${PROJECT_BINARY_DIR} SKIP_RETURN_CODE 77 RUN_SERIAL ON TIMEOUT 300)

# Only so that the linter knows how to compile it.
pkg_check_modules(mpi QUIET IMPORTED_TARGET mpi-c)
if(mpi_FOUND)
  add_library(mpi_job OBJECT job.cpp)
  target_compile_definitions(mpi_job PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(mpi_job PRIVATE PkgConfig::mpi)
endif()
