// Rank 1 alone refines its mesh, and the other waits for it in each step. The fix does not refine.
#include <mpi.h>

#include "native/ordinary.hpp"

[[gnu::noinline]] void refine_mesh() {
  CRUNCH(30'000);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double residual = 1;
  for (int step = 0; step < 50; ++step) {
    handle_batches(18);
    if (rank == 1 && !is_fixed(argc, argv)) refine_mesh();
    MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
