// The arguments of collectives. Their bytes are what the calling rank puts in, or what it gets of a
// broadcast or a scatter. The numbers are the places of arguments, from 0.
#include <numeric>
#include <span>

#include "capture/mpi/call.hpp"

namespace skein::mpi {
namespace {

using Bytes = uint64_t (*)(const Call& call, const Communicator& group);

// The root is the argument before the communicator. Between two groups, the counts and types of
// some ranks mean nothing.
void watch_collective(Call& call, size_t communicator, bool has_root, Bytes bytes) {
  if (!call.run() || call.zone == 0) return;
  const Communicator* const group = call.communicator(communicator).get();
  if (group == nullptr) return;
  source::Transfer transfer = {live::TransferRole::joins_collective, -1, 0,
                               source::Transfer::no_bytes,           0,  group->text()};
  if (!group->joins_two_groups) {
    if (bytes != nullptr) transfer.bytes = bytes(call, *group);
    if (has_root) transfer.peer = group->world_rank_of(call.number(communicator - 1));
  }
  skein_source_transfer_args(call.zone, &transfer);
}

bool is_in_place(const Call& call, size_t buffer) {
  return call.words[buffer] == library.in_place;
}

// Of an array of counts, one for each rank.
uint64_t own_bytes(const Call& call, const Communicator& group, size_t counts, size_t type) {
  return library.bytes_of(as_pointer<int>(call.words[counts])[group.own_place], call.words[type]);
}

uint64_t all_bytes(const Call& call, const Communicator& group, size_t counts, size_t type) {
  const std::span each(as_pointer<int>(call.words[counts]), group.peers.size());
  return library.bytes_of(std::accumulate(each.begin(), each.end(), int64_t{0}), call.words[type]);
}

uint64_t reduced_bytes(const Call& call, const Communicator& /*group*/) {
  return call.bytes(2);
}

uint64_t gathered_bytes(const Call& call, const Communicator& /*group*/) {
  return call.bytes(is_in_place(call, 0) ? 4 : 1);
}

uint64_t unevenly_gathered_bytes(const Call& call, const Communicator& group) {
  return is_in_place(call, 0) ? own_bytes(call, group, 4, 6) : call.bytes(1);
}

}  // namespace

void watch_barrier(Call& call) {
  watch_collective(call, 0, false, nullptr);
}

void watch_bcast(Call& call) {
  watch_collective(call, 4, true,
                   [](const Call& done, const Communicator&) { return done.bytes(1); });
}

void watch_reduce(Call& call) {
  watch_collective(call, 6, true, reduced_bytes);
}

void watch_allreduce(Call& call) {
  watch_collective(call, 5, false, reduced_bytes);
}

void watch_reduce_scatter(Call& call) {
  watch_collective(call, 5, false, [](const Call& done, const Communicator& group) {
    return all_bytes(done, group, 2, 3);
  });
}

void watch_reduce_scatter_block(Call& call) {
  watch_collective(call, 5, false, [](const Call& done, const Communicator& group) {
    return done.bytes(2) * group.peers.size();
  });
}

void watch_gather(Call& call) {
  watch_collective(call, 7, true, gathered_bytes);
}

void watch_gatherv(Call& call) {
  watch_collective(call, 8, true, unevenly_gathered_bytes);
}

void watch_scatter(Call& call) {
  watch_collective(call, 7, true, [](const Call& done, const Communicator&) {
    return done.bytes(is_in_place(done, 3) ? 1 : 4);
  });
}

void watch_scatterv(Call& call) {
  watch_collective(call, 8, true, [](const Call& done, const Communicator& group) {
    return is_in_place(done, 4) ? own_bytes(done, group, 1, 3) : done.bytes(5);
  });
}

void watch_allgather(Call& call) {
  watch_collective(call, 6, false, gathered_bytes);
}

void watch_allgatherv(Call& call) {
  watch_collective(call, 7, false, unevenly_gathered_bytes);
}

void watch_alltoall(Call& call) {
  watch_collective(call, 6, false, [](const Call& done, const Communicator& group) {
    return gathered_bytes(done, group) * group.peers.size();
  });
}

void watch_alltoallv(Call& call) {
  watch_collective(call, 8, false, [](const Call& done, const Communicator& group) {
    return is_in_place(done, 0) ? all_bytes(done, group, 5, 7) : all_bytes(done, group, 1, 3);
  });
}

void watch_alltoallw(Call& call) {
  watch_collective(call, 8, false, [](const Call& done, const Communicator& group) {
    const size_t counts = is_in_place(done, 0) ? 5 : 1;
    uint64_t sum = 0;
    for (int peer = 0; peer < std::ssize(group.peers); ++peer) {
      sum += library.bytes_of(as_pointer<int>(done.words[counts])[peer],
                              library.handle_in(done.words[counts + 2], peer));
    }
    return sum;
  });
}

}  // namespace skein::mpi
