#include <cstdlib>

#include "capture/common/trial.hpp"
#include "capture/probe/probe.hpp"

namespace skein::probe {

// Starting MPI may start daemons and open ports, so this tries only whether the source can attach.
void mpi() {
  setenv(capture::trial_variable, "1", 1);
  const Library library({"libmpi.so", "libmpi.so.40", "libmpi.so.12", "libmpich.so.12"},
                        "install Open MPI or MPICH, or add its folder to LD_LIBRARY_PATH.");
  const Library source({"$ORIGIN/libskein-mpi-hooks.so"}, "install Skein again.");
}

}  // namespace skein::probe
