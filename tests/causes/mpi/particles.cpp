// Rank 0 alone sums up statistics before each barrier. The fix does so once.
#include <mpi.h>

#include "native/ordinary.hpp"

[[gnu::noinline]] void collect_statistics() {
  CRUNCH(14'000);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int step = 0; step < 100; ++step) {
    handle_batches(8);
    if (rank == 0 && (step == 0 || !is_fixed(argc, argv))) collect_statistics();
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
