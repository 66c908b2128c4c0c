// mpirun -n 4 skein record -- skein-example-ranks [SLOW_RANK]: a job in which one rank may be slow.
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int is_slow = argc > 1 && strtol(argv[1], NULL, 10) == rank;

  for (int step = 0; step < 20; ++step) {
    usleep(is_slow ? 60000 : 10000);
    int sum = 0;
    MPI_Allreduce(&step, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
