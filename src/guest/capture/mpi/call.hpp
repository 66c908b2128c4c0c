// One call of MPI by the program, and the functions that watch each kind.
#pragma once

#include <skein/abi.h>

#include <array>

#include "capture/common/guard.hpp"
#include "capture/mpi/communicators.hpp"

namespace skein::mpi {

constexpr const char* category = "mpi";

struct Call {
  // Passes the call on. Only if that succeeds are its handles safe to ask about.
  bool run() {
    const auto& a = words;
    // A function takes no harm from more arguments than it has.
    status = real(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11]);
    has_run = true;
    return status == 0;
  }

  [[nodiscard]] int number(size_t place) const { return as_int(words[place]); }
  [[nodiscard]] const std::shared_ptr<const Communicator>& communicator(size_t place) const {
    return capture::lasting<Communicators>().find(library.handle(words[place]));
  }
  // Of a count that is followed by its type.
  [[nodiscard]] uint64_t bytes(size_t place) const {
    return library.bytes_of(number(place), words[place + 1]);
  }

  using Real = int (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

  std::array<Word, 12> words;
  size_t size;  // of those that are its arguments
  Real real;
  skein_id zone;
  int status = 0;
  bool has_run = false;
};

// Each runs the call. Their names tell the calls that they are for.
using Watch = void (*)(Call& call);

void watch_send(Call& call);
void watch_send_init(Call& call);
void watch_recv(Call& call);
void watch_irecv(Call& call);
void watch_sendrecv(Call& call);
void watch_sendrecv_replace(Call& call);
void watch_mprobe(Call& call);
void watch_improbe(Call& call);
void watch_start(Call& call);
void watch_startall(Call& call);
void watch_request_free(Call& call);
// These four are also for MPI_Test and its like.
void watch_wait(Call& call);
void watch_waitall(Call& call);
void watch_waitany(Call& call);
void watch_waitsome(Call& call);

// These are also for the forms that do not block.
void watch_barrier(Call& call);
void watch_bcast(Call& call);
void watch_reduce(Call& call);
void watch_allreduce(Call& call);
void watch_reduce_scatter(Call& call);
void watch_reduce_scatter_block(Call& call);
void watch_gather(Call& call);
void watch_gatherv(Call& call);
void watch_scatter(Call& call);
void watch_scatterv(Call& call);
void watch_allgather(Call& call);
void watch_allgatherv(Call& call);
void watch_alltoall(Call& call);
void watch_alltoallv(Call& call);
void watch_alltoallw(Call& call);

}  // namespace skein::mpi
