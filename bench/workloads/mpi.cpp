// workload-mpi allreduce|blocking|halo COUNT: prints the nanoseconds that its calls took. The rank
// talks to itself, so that waiting for another does not hide the cost. Pauses are not counted.
#include <mpi.h>

#include <chrono>
#include <cstdio>
#include <string>
#include <thread>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  MPI_Init(&argc, &argv);
  constexpr uint64_t burst = 1000;
  const std::string_view what = argv[1];
  const uint64_t count = std::stoull(argv[2]);
  double sent = 1;
  double got = 0;
  std::chrono::duration<double, std::nano> taken{};
  for (uint64_t done = 0; done < count; done += burst) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const auto started = std::chrono::steady_clock::now();
    for (uint64_t i = 0; i < burst && what == "allreduce"; ++i)
      MPI_Allreduce(&sent, &got, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    for (uint64_t i = 0; i < burst && what == "blocking"; i += 2) {
      MPI_Send(&sent, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
      MPI_Recv(&got, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    for (uint64_t i = 0; i < burst && what == "halo"; i += 4) {
      MPI_Request receive = MPI_REQUEST_NULL;
      MPI_Request send = MPI_REQUEST_NULL;
      MPI_Irecv(&got, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &receive);
      MPI_Isend(&sent, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &send);
      MPI_Wait(&receive, MPI_STATUS_IGNORE);
      MPI_Wait(&send, MPI_STATUS_IGNORE);
    }
    taken += std::chrono::steady_clock::now() - started;
  }
  std::printf("%.0f\n", taken.count());
  return MPI_Finalize();
}
