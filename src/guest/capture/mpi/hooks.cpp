// The table of the calls that are recorded, and the hooks that take their place.
#include <atomic>
#include <cstdlib>
#include <utility>
#include <vector>

#include "capture/common/arguments.hpp"
#include "capture/common/redirect.hpp"
#include "capture/common/trial.hpp"
#include "capture/mpi/call.hpp"

namespace skein::mpi {
namespace {

void only_time(Call& call) {
  call.run();
}

// The new one is the last argument.
void watch_new_communicator(Call& call) {
  if (call.run())
    capture::lasting<Communicators>().note_made(library.handle_in(call.words[call.size - 1]));
}

void watch_freed_communicator(Call& call) {
  if (call.words[0] != 0)
    capture::lasting<Communicators>().note_freed(library.handle_in(call.words[0]));
  call.run();
}

struct Function {
  const char* name;
  size_t arguments;
  Watch watch = only_time;
  bool has_zone = true;
};

// Programs call these in loops, many millions of times.
constexpr bool polls = false;

// clang-format off
constexpr auto functions = std::to_array<Function>({
    {"MPI_Init", 2}, {"MPI_Init_thread", 4}, {"MPI_Finalize", 0},

    {"MPI_Send", 6, watch_send}, {"MPI_Isend", 7, watch_send}, {"MPI_Send_init", 7, watch_send_init},
    {"MPI_Ssend", 6, watch_send}, {"MPI_Issend", 7, watch_send}, {"MPI_Ssend_init", 7, watch_send_init},
    {"MPI_Bsend", 6, watch_send}, {"MPI_Ibsend", 7, watch_send}, {"MPI_Bsend_init", 7, watch_send_init},
    {"MPI_Rsend", 6, watch_send}, {"MPI_Irsend", 7, watch_send}, {"MPI_Rsend_init", 7, watch_send_init},
    {"MPI_Recv", 7, watch_recv}, {"MPI_Irecv", 7, watch_irecv}, {"MPI_Recv_init", 7, watch_irecv},
    {"MPI_Sendrecv", 12, watch_sendrecv}, {"MPI_Sendrecv_replace", 9, watch_sendrecv_replace},
    {"MPI_Probe", 4}, {"MPI_Mprobe", 5, watch_mprobe}, {"MPI_Improbe", 6, watch_improbe, polls},
    {"MPI_Mrecv", 5}, {"MPI_Imrecv", 5},
    {"MPI_Start", 1, watch_start}, {"MPI_Startall", 2, watch_startall},
    {"MPI_Request_free", 1, watch_request_free},
    {"MPI_Wait", 2, watch_wait}, {"MPI_Test", 3, watch_wait, polls},
    {"MPI_Waitall", 3, watch_waitall}, {"MPI_Testall", 4, watch_waitall, polls},
    {"MPI_Waitany", 4, watch_waitany}, {"MPI_Testany", 5, watch_waitany, polls},
    {"MPI_Waitsome", 5, watch_waitsome}, {"MPI_Testsome", 5, watch_waitsome, polls},

    {"MPI_Barrier", 1, watch_barrier}, {"MPI_Ibarrier", 2, watch_barrier},
    {"MPI_Bcast", 5, watch_bcast}, {"MPI_Ibcast", 6, watch_bcast},
    {"MPI_Reduce", 7, watch_reduce}, {"MPI_Ireduce", 8, watch_reduce},
    {"MPI_Allreduce", 6, watch_allreduce}, {"MPI_Iallreduce", 7, watch_allreduce},
    {"MPI_Scan", 6, watch_allreduce}, {"MPI_Iscan", 7, watch_allreduce},
    {"MPI_Exscan", 6, watch_allreduce}, {"MPI_Iexscan", 7, watch_allreduce},
    {"MPI_Reduce_scatter", 6, watch_reduce_scatter}, {"MPI_Ireduce_scatter", 7, watch_reduce_scatter},
    {"MPI_Reduce_scatter_block", 6, watch_reduce_scatter_block},
    {"MPI_Ireduce_scatter_block", 7, watch_reduce_scatter_block},
    {"MPI_Gather", 8, watch_gather}, {"MPI_Igather", 9, watch_gather},
    {"MPI_Gatherv", 9, watch_gatherv}, {"MPI_Igatherv", 10, watch_gatherv},
    {"MPI_Scatter", 8, watch_scatter}, {"MPI_Iscatter", 9, watch_scatter},
    {"MPI_Scatterv", 9, watch_scatterv}, {"MPI_Iscatterv", 10, watch_scatterv},
    {"MPI_Allgather", 7, watch_allgather}, {"MPI_Iallgather", 8, watch_allgather},
    {"MPI_Allgatherv", 8, watch_allgatherv}, {"MPI_Iallgatherv", 9, watch_allgatherv},
    {"MPI_Alltoall", 7, watch_alltoall}, {"MPI_Ialltoall", 8, watch_alltoall},
    {"MPI_Alltoallv", 9, watch_alltoallv}, {"MPI_Ialltoallv", 10, watch_alltoallv},
    {"MPI_Alltoallw", 9, watch_alltoallw}, {"MPI_Ialltoallw", 10, watch_alltoallw},

    {"MPI_Comm_dup", 2, watch_new_communicator}, {"MPI_Comm_dup_with_info", 3, watch_new_communicator},
    {"MPI_Comm_split", 4, watch_new_communicator}, {"MPI_Comm_split_type", 5, watch_new_communicator},
    {"MPI_Comm_create", 3, watch_new_communicator}, {"MPI_Comm_create_group", 4, watch_new_communicator},
    {"MPI_Cart_create", 6, watch_new_communicator}, {"MPI_Cart_sub", 3, watch_new_communicator},
    {"MPI_Graph_create", 6, watch_new_communicator}, {"MPI_Dist_graph_create", 9, watch_new_communicator},
    {"MPI_Dist_graph_create_adjacent", 10, watch_new_communicator},
    {"MPI_Intercomm_create", 6, watch_new_communicator}, {"MPI_Intercomm_merge", 3, watch_new_communicator},
    {"MPI_Comm_free", 1, watch_freed_communicator}, {"MPI_Comm_disconnect", 1, watch_freed_communicator},

    {"MPI_Neighbor_allgather", 7}, {"MPI_Neighbor_allgatherv", 8}, {"MPI_Neighbor_alltoall", 7},
    {"MPI_Neighbor_alltoallv", 9}, {"MPI_Neighbor_alltoallw", 9},
    {"MPI_Put", 8}, {"MPI_Get", 8}, {"MPI_Accumulate", 9}, {"MPI_Win_fence", 2}, {"MPI_Win_lock", 4},
    {"MPI_Win_unlock", 2}, {"MPI_Win_flush", 2}, {"MPI_Win_flush_all", 1},
    {"MPI_File_open", 5}, {"MPI_File_close", 1},
    {"MPI_File_read", 5}, {"MPI_File_read_all", 5}, {"MPI_File_read_at", 6}, {"MPI_File_read_at_all", 6},
    {"MPI_File_write", 5}, {"MPI_File_write_all", 5}, {"MPI_File_write_at", 6}, {"MPI_File_write_at_all", 6},
});
// clang-format on

constinit std::array<Call::Real, functions.size()> reals{};
constinit std::array<skein_site, functions.size()> sites{};
constinit std::atomic<bool> has_delivered = false;
// A library of MPI calls its own functions, and so do we.
constinit thread_local bool is_in_call = false;

// An error handler of the program's may throw through the call.
class Visit {
 public:
  Visit(Call& call, size_t number) : call_(call) {
    is_in_call = true;
    call.zone = functions[number].has_zone ? skein_zone_begin(&sites[number]) : 0;
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() {
    skein_zone_end(call_.zone);
    is_in_call = false;
  }

 private:
  Call& call_;
};

int dispatch(Call& call, size_t number) {
  if (is_in_call) {
    call.run();
    return call.status;
  }
  if (!has_delivered.load(std::memory_order_relaxed) && !has_delivered.exchange(true))
    skein_source_reached(live::SourceId::mpi, live::SourceStage::delivering);
  const Visit visit(call, number);
  try {
    functions[number].watch(call);
  } catch (const std::bad_alloc&) {
    skein_source_finding("source_failure", 1, "The source for MPI could not get memory.");
    if (!call.has_run) call.run();
  }
  if (call.status != 0)
    skein_zone_args(call.zone, capture::Arguments().add("error", call.status).data());
  return call.status;
}

template <size_t>
using WordAt = Word;

template <size_t Number, size_t... Places>
int hook(WordAt<Places>... words) {
  Call call = {{words...}, sizeof...(Places), reals[Number]};
  return dispatch(call, Number);
}

template <size_t Number, size_t... Places>
void* hook_for(std::index_sequence<Places...> /*places*/) {
  return reinterpret_cast<void*>(hook<Number, Places...>);
}

template <size_t... Numbers>
std::array<void*, functions.size()> all_hooks(std::index_sequence<Numbers...> /*numbers*/) {
  return {hook_for<Numbers>(std::make_index_sequence<functions[Numbers].arguments>())...};
}

// The names with a P are taken, at the same addresses. So calls from Fortran are seen, and so are
// those that another tool has seen first.
bool attach() {
  const auto hooks = all_hooks(std::make_index_sequence<functions.size()>());
  std::vector<capture::Redirection> redirections;
  for (size_t i = 0; i < functions.size(); ++i) {
    void* const real = library.function(functions[i].name);
    reals[i] = reinterpret_cast<Call::Real>(real);
    sites[i] = {functions[i].name, category};
    redirections.emplace_back(real, hooks[i]);
  }
  return capture::redirect(redirections);
}

[[gnu::constructor]] void start() {
  constexpr auto id = live::SourceId::mpi;
  skein_source_reached(id, live::SourceStage::loaded);
  if (const std::string failure = library.open(); !failure.empty())
    return capture::step_aside(id, failure);
  if (!attach())
    return capture::step_aside(id, "The process may not change its own tables of symbols.");
  if (std::getenv(capture::trial_variable) != nullptr)
    skein_source_reached(id, live::SourceStage::delivering);
}

}  // namespace
}  // namespace skein::mpi
