// job SCENARIO: an ordinary program of four ranks, which knows nothing of Skein.
#include <mpi.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <string_view>
#include <thread>

namespace {

int rank = 0;
std::array<double, 400> sent{};
std::array<double, 400> got{};

int next() {
  return (rank + 1) % 4;
}

int previous() {
  return (rank + 3) % 4;
}

// Each message has its own number of doubles, and that number as its tag unless it says otherwise.
void messages() {
  std::array<MPI_Request, 4> requests{};
  MPI_Status status;
  int count = 0;
  if (rank % 2 == 0) MPI_Send(sent.data(), 1, MPI_DOUBLE, next(), 1, MPI_COMM_WORLD);
  MPI_Recv(got.data(), 400, MPI_DOUBLE, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &status);
  if (rank % 2 == 1) MPI_Ssend(sent.data(), 1, MPI_DOUBLE, next(), 1, MPI_COMM_WORLD);
  MPI_Get_count(&status, MPI_DOUBLE, &count);
  if (status.MPI_SOURCE != previous() || count != 1) std::puts("wrong status");

  // These two have one tag, so only their order tells them apart.
  MPI_Irecv(got.data(), 100, MPI_DOUBLE, previous(), 0, MPI_COMM_WORLD, requests.data());
  MPI_Irecv(&got[100], 100, MPI_DOUBLE, previous(), 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(sent.data(), 2, MPI_DOUBLE, next(), 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(sent.data(), 3, MPI_DOUBLE, next(), 0, MPI_COMM_WORLD, &requests[3]);
  MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);

  MPI_Sendrecv(sent.data(), 4, MPI_DOUBLE, next(), 4, got.data(), 400, MPI_DOUBLE, previous(), 4,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(sent.data(), 9, MPI_DOUBLE, MPI_PROC_NULL, 9, got.data(), 9, MPI_DOUBLE,
               MPI_PROC_NULL, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

  MPI_Recv_init(got.data(), 400, MPI_DOUBLE, previous(), 5, MPI_COMM_WORLD, requests.data());
  MPI_Send_init(sent.data(), 5, MPI_DOUBLE, next(), 5, MPI_COMM_WORLD, &requests[1]);
  for (int round = 0; round < 2; ++round) {
    MPI_Startall(2, requests.data());
    for (int done = 0; done == 0; std::this_thread::yield())
      MPI_Testall(2, requests.data(), &done, MPI_STATUSES_IGNORE);
  }
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);  // they are not active
  MPI_Request_free(requests.data());
  MPI_Request_free(&requests[1]);

  MPI_Irecv(got.data(), 400, MPI_DOUBLE, previous(), 99, MPI_COMM_WORLD, requests.data());
  MPI_Cancel(requests.data());
  MPI_Wait(requests.data(), MPI_STATUS_IGNORE);

  // In this one the ranks are in the opposite order.
  MPI_Comm backwards = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &backwards);
  MPI_Irecv(got.data(), 400, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, backwards, &requests[1]);
  MPI_Isend(sent.data(), 6, MPI_DOUBLE, 3 - next(), 6, backwards, requests.data());
  MPI_Comm_free(&backwards);
  for (int i = 0, which = 0; i < 2; ++i) MPI_Waitany(2, requests.data(), &which, MPI_STATUS_IGNORE);

  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  if (MPI_Send(sent.data(), 1, MPI_DOUBLE, 17, 0, MPI_COMM_WORLD) == MPI_SUCCESS)
    std::puts("no error");
}

void collectives() {
  MPI_Comm pair = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &pair);
  const std::array<int, 4> counts = {1, 2, 3, 4};
  const std::array<int, 4> places = {0, 10, 20, 30};
  MPI_Request request = MPI_REQUEST_NULL;
  sent[0] = rank;
  MPI_Allreduce(sent.data(), got.data(), 7, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (got[0] != 6) std::puts("wrong sum");
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Bcast(sent.data(), 3, MPI_INT, 1, pair);
  MPI_Reduce(sent.data(), got.data(), 5, MPI_DOUBLE, MPI_MAX, 2, MPI_COMM_WORLD);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, got.data(), 2, MPI_DOUBLE, MPI_COMM_WORLD);
  MPI_Gatherv(sent.data(), rank + 1, MPI_DOUBLE, got.data(), counts.data(), places.data(),
              MPI_DOUBLE, 0, MPI_COMM_WORLD);
  MPI_Scatter(sent.data(), 6, MPI_INT, got.data(), 6, MPI_INT, 3, MPI_COMM_WORLD);
  MPI_Alltoall(sent.data(), 2, MPI_INT, got.data(), 2, MPI_INT, MPI_COMM_WORLD);
  MPI_Iallreduce(sent.data(), got.data(), 9, MPI_FLOAT, MPI_SUM, pair, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_free(&pair);
}

[[gnu::noinline]] void refine_mesh() {
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
}

// Rank 2 has more to do. In a reduction, all but the root leave without waiting for it.
void straggle(bool only_reduces) {
  for (int step = 0; step < 12; ++step) {
    if (rank == 2) refine_mesh();
    if (only_reduces) {
      MPI_Reduce(sent.data(), got.data(), 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    } else {
      MPI_Allreduce(sent.data(), got.data(), 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const std::string_view scenario = argv[1];
  if (scenario == "exchange") {
    messages();
    collectives();
  } else {
    straggle(scenario == "reduce");
  }
  return MPI_Finalize();
}
