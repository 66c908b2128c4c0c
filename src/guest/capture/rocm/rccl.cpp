#include "capture/rocm/rccl.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <numeric>

#include "capture/common/arguments.hpp"
#include "capture/common/hash.hpp"
#include "capture/rocm/loaded_function.hpp"

namespace skein::rocm {

struct Rccl::Function {
  enum class Job { moves, starts_group, ends_group, makes, makes_all, splits, destroys };
  // What its count is of. The size of a call is that of its largest buffer, as PyTorch has it.
  enum class Count { all, each_rank, listed };

  const char* name;
  Job job;
  // For one that moves data, offsets of parameters. The stream follows the communicator.
  size_t count = 0;
  size_t type = 0;
  size_t comm = 0;
  Count counts = Count::all;
  const char* other = nullptr;  // a parameter that is a rank,
  size_t other_offset = 0;      // and its offset
};

namespace {

using Job = Rccl::Function::Job;
using Count = Rccl::Function::Count;

constexpr auto rccl_functions = std::to_array<Rccl::Function>({
    {"ncclAllReduce", Job::moves, 16, 24, 32},
    {"ncclAllGather", Job::moves, 16, 24, 32, Count::each_rank},
    {"ncclReduceScatter", Job::moves, 16, 24, 32, Count::each_rank},
    {"ncclAllToAll", Job::moves, 16, 24, 32, Count::each_rank},
    {"ncclAllToAllv", Job::moves, 8, 48, 56, Count::listed},
    {"ncclBroadcast", Job::moves, 16, 24, 32, Count::all, "root", 28},
    {"ncclReduce", Job::moves, 16, 24, 40, Count::all, "root", 32},
    {"ncclGather", Job::moves, 16, 24, 32, Count::each_rank, "root", 28},
    {"ncclScatter", Job::moves, 16, 24, 32, Count::each_rank, "root", 28},
    {"ncclSend", Job::moves, 8, 16, 24, Count::all, "to", 20},
    {"ncclRecv", Job::moves, 8, 16, 24, Count::all, "from", 20},
    {"ncclGroupStart", Job::starts_group},
    {"ncclGroupEnd", Job::ends_group},
    {"ncclCommInitRank", Job::makes},
    {"ncclCommInitRankConfig", Job::makes},
    {"ncclCommInitAll", Job::makes_all},
    {"ncclCommSplit", Job::splits},
    {"ncclCommDestroy", Job::destroys},
    {"ncclCommAbort", Job::destroys},
});

// The calls of one communicator whose kernel is yet to be launched.
struct Pending {
  uint64_t comm;
  uint64_t stream;
  Collective collective;
  uint64_t sent = 0;  // these two are of its messages
  uint64_t received = 0;
};

struct Group {
  std::array<Pending, 16> pending;
  size_t size;
  int depth;
  bool is_ending;
  int open_moves;  // an all-to-all, for one, makes sends of its own
};
constinit thread_local Group group{};

template <class T>
T parameter_at(const std::byte* parameters, size_t offset) {
  T value{};
  std::memcpy(static_cast<void*>(&value), parameters + offset, sizeof(T));
  return value;
}

uint64_t bytes_of_call(const Rccl::Function& function, const std::byte* parameters, int32_t ranks) {
  constexpr std::array<uint64_t, 12> sizes = {1, 1, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1};
  const auto type = parameter_at<uint32_t>(parameters, function.type);
  const uint64_t size = type < sizes.size() ? sizes[type] : 0;
  if (function.counts == Count::listed) {
    const auto* counts = parameter_at<const uint64_t*>(parameters, function.count);
    return counts == nullptr ? 0 : size * std::accumulate(counts, counts + ranks, uint64_t{0});
  }
  return size * parameter_at<uint64_t>(parameters, function.count) *
         (function.counts == Count::each_rank ? ranks : 1);
}

void add_to_group(Pending call) {
  const std::span earlier = std::span(group.pending).first(group.size);
  const auto same = std::ranges::find(earlier, call.comm, &Pending::comm);
  const std::string_view function = call.collective.name;
  if (function == "ncclSend") call.sent = call.collective.bytes;
  if (function == "ncclRecv") call.received = call.collective.bytes;
  if (same == earlier.end()) {
    if (group.size < group.pending.size()) group.pending[group.size++] = call;
    return;
  }
  const auto is_between_two = [](std::string_view name) {
    return name == "ncclSend" || name == "ncclRecv" || name == "ncclSendRecv";
  };
  Collective& all = same->collective;
  // Messages go both ways at once, so only the larger direction counts.
  all.bytes += call.collective.bytes + std::min(same->sent, same->received);
  same->sent += call.sent;
  same->received += call.received;
  all.bytes -= std::min(same->sent, same->received);
  if (all.name == call.collective.name) return;
  all.name = is_between_two(all.name) && is_between_two(call.collective.name) ? "ncclSendRecv"
                                                                              : "ncclGroup";
}

}  // namespace

const Rccl::Function* Rccl::function_named(std::string_view name) {
  const auto* const known = std::ranges::find(rccl_functions, name, &Function::name);
  return known == rccl_functions.end() ? nullptr : known;
}

const char* Rccl::error_named(int32_t status) {
  // The last is ncclInProgress.
  constexpr auto names = std::to_array<const char*>(
      {nullptr, "ncclUnhandledCudaError", "ncclSystemError", "ncclInternalError",
       "ncclInvalidArgument", "ncclInvalidUsage", "ncclRemoteError", nullptr});
  return status >= 0 && status < std::ssize(names) ? names[status]
                                                   : "an error that is newer than this build";
}

// One that was split off does not tell its size as it is made, so RCCL is asked at its first use.
Rccl::Communicator Rccl::describe(uint64_t handle) {
  std::unique_lock lock(mutex_);
  Communicator known = communicators_[handle];
  if (known.ranks != 0 || handle == 0) return known;
  lock.unlock();
  using Query = int32_t(uint64_t, int32_t*);
  static auto* const count = loaded_function<Query>("librccl.so", "ncclCommCount");
  static auto* const rank = loaded_function<Query>("librccl.so", "ncclCommUserRank");
  if (count == nullptr || rank == nullptr || count(handle, &known.ranks) != 0 ||
      rank(handle, &known.rank) != 0) {
    known.ranks = 0;
  }
  lock.lock();
  return communicators_[handle] = known;
}

void Rccl::enter(const Function& function, const std::byte* parameters, skein_id zone) {
  if (function.job == Job::starts_group) ++group.depth;
  group.is_ending = function.job == Job::ends_group;
  if (function.job != Job::moves || group.open_moves++ > 0) return;
  const auto handle = parameter_at<uint64_t>(parameters, function.comm);
  const Communicator comm = describe(handle);
  Collective collective = {function.name, bytes_of_call(function, parameters, comm.ranks),
                           comm.ranks, comm.rank};
  capture::Arguments arguments;
  if (comm.identity != 0) {
    std::snprintf(collective.comm.data(), collective.comm.size(), "%08x",
                  static_cast<uint32_t>(comm.identity ^ comm.identity >> 32));
    arguments.add("comm", collective.comm.data());
  }
  arguments.add_unless_zero("bytes", collective.bytes).add_unless_zero("ranks", comm.ranks);
  if (function.other != nullptr)
    arguments.add(function.other, parameter_at<int32_t>(parameters, function.other_offset));
  skein_zone_args(zone, arguments.data());
  add_to_group({handle, parameter_at<uint64_t>(parameters, function.comm + 8), collective});
}

void Rccl::leave(const Function& function, const std::byte* parameters, bool has_failed) {
  if (function.job == Job::moves) group.open_moves = std::max(group.open_moves - 1, 0);
  if (function.job == Job::ends_group) group.depth = std::max(group.depth - 1, 0);
  group.is_ending = false;
  if (group.depth == 0 && group.open_moves == 0) group.size = 0;
  if (!has_failed) note_made(function, parameters);
}

void Rccl::note_made(const Function& function, const std::byte* parameters) {
  const auto number_at = [&](size_t offset) { return parameter_at<int32_t>(parameters, offset); };
  const auto handles_at = [&](size_t offset) {
    return parameter_at<const uint64_t*>(parameters, offset);
  };
  if (function.job == Job::moves) return;
  const std::scoped_lock lock(mutex_);
  capture::Hash identity;
  if (function.job == Job::makes) {
    constexpr size_t size_of_unique_id = 128;
    identity.add(parameters + 12, size_of_unique_id);
    communicators_[*handles_at(0)] = {identity.value(), 0, number_at(8),
                                      number_at(12 + size_of_unique_id)};
  } else if (function.job == Job::makes_all) {
    identity.add(getpid());
    identity.add(handles_at(0)[0]);
    for (int32_t rank = 0; rank < number_at(8); ++rank) {
      communicators_[handles_at(0)[rank]] = {identity.value(), 0, number_at(8), rank};
    }
  } else if (function.job == Job::splits) {
    // Every rank of the parent makes the same splits, in the same order.
    Communicator& parent = communicators_[parameter_at<uint64_t>(parameters, 0)];
    identity.add(parent.identity);
    identity.add(++parent.splits);
    identity.add(number_at(8));
    const uint64_t made = __atomic_load_n(handles_at(16), __ATOMIC_RELAXED);
    if (made != 0) communicators_[made] = {parent.identity == 0 ? 0 : identity.value()};
  } else if (function.job == Job::destroys) {
    communicators_.erase(parameter_at<uint64_t>(parameters, 0));
  }
}

std::optional<Collective> Rccl::take_launched(uint64_t stream) {
  // The program may launch kernels of its own between the calls of a group.
  if (group.size == 0 || (group.open_moves == 0 && !group.is_ending)) return std::nullopt;
  const std::span pending = std::span(group.pending).first(group.size);
  const auto launched = std::ranges::find(pending, stream, &Pending::stream);
  if (launched == pending.end()) return std::nullopt;
  const Collective collective = launched->collective;
  std::shift_left(launched, pending.end(), 1);
  --group.size;
  return collective;
}

}  // namespace skein::rocm
