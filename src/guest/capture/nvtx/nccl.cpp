#include "capture/nvtx/nccl.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "capture/common/guard.hpp"
#include "capture/nvtx/cuda_source.hpp"

namespace skein::nvtx::nccl {
namespace {

bool has_key(const skein_arg* args, std::string_view key) {
  while (args != nullptr && args->key != nullptr && args->key != key) ++args;
  return args != nullptr && args->key != nullptr;
}

// 0 if there is none. Before 2.25 no payload names its communicator.
uint64_t number_in(const skein_arg* args, std::string_view key) {
  for (; args != nullptr && args->key != nullptr; ++args) {
    if (args->key == key) return args->value.u;
  }
  return 0;
}

constexpr std::string_view communicator_key = "NCCL communicator ID";

class Communicators {
 public:
  // Those that make a communicator have their payload at the end of the range.
  void learn(const skein_arg* args) {
    const uint64_t id = number_in(args, communicator_key);
    const uint64_t ranks = number_in(args, "No. of ranks") + number_in(args, "No. of devices");
    // A split states the new communicator beside the size of its parent.
    if (id == 0 || ranks == 0 || has_key(args, "Color")) return;
    const std::scoped_lock lock(mutex_);
    ranks_[id] = ranks;
  }

  uint64_t ranks_of(uint64_t id) {
    const std::scoped_lock lock(mutex_);
    const auto known = ranks_.find(id);
    return known != ranks_.end() ? known->second : 0;
  }

 private:
  std::mutex mutex_;
  std::map<uint64_t, uint64_t> ranks_;
};

// The calls whose kernels are launched together: one alone, or those of a group, at its end.
class Batch {
 public:
  void add(std::string_view name, const skein_arg* args) {
    const uint64_t id = number_in(args, communicator_key);
    if (name == "ncclSend" || name == "ncclRecv")
      return add_message(name == "ncclRecv", id, size_in(args));
    join(name, id);
    // As in PyTorch, the size is that of the larger buffer. These state one rank's part of it.
    const bool is_part =
        name == "ncclAllGather" || name == "ncclReduceScatter" || name == "ncclAlltoAll";
    whole_.bytes += size_in(args) * (is_part ? whole_.ranks : 1);
  }

  // Each communicator has a kernel of its own, and nothing tells which is whose.
  [[nodiscard]] bool is_known() const { return calls_ > 0 && !has_several_communicators_; }
  [[nodiscard]] cuda::Collective whole() const {
    cuda::Collective all = whole_;
    all.bytes += std::max(sent_, received_);
    return all;
  }

 private:
  static uint64_t size_in(const skein_arg* args) {
    return number_in(args, "Message size [bytes]") + number_in(args, "Bytes");
  }

  void add_message(bool is_received, uint64_t id, uint64_t bytes) {
    join("ncclSendRecv", id);
    (is_received ? received_ : sent_) += bytes;
  }

  void join(std::string_view name, uint64_t id) {
    if (calls_++ == 0) {
      whole_.communicator = id;
      whole_.ranks = capture::lasting<Communicators>().ranks_of(id);
    } else if (name != whole_.name.data()) {
      name = "ncclGroup";
    }
    has_several_communicators_ |= id != whole_.communicator;
    whole_.name = {};
    name.copy(whole_.name.data(), whole_.name.size() - 1);
  }

  cuda::Collective whole_{};
  uint64_t calls_ = 0;
  uint64_t sent_ = 0;
  uint64_t received_ = 0;
  bool has_several_communicators_ = false;
};

struct Progress {
  int ranges = 0;
  int groups = 0;
  int launching_at = 0;  // the depth of the range in which the batch is launched, or 0
  Batch batch;
};
constinit thread_local Progress progress;

void tell_cuda(const cuda::Collective* collective) {
  static auto* const tell =
      of_cuda_source<decltype(skein_cuda_in_collective)>("skein_cuda_in_collective");
  if (tell != nullptr) tell(collective);
}

bool moves_data(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>(
      {"ncclAllReduce", "ncclAllGather", "ncclReduceScatter", "ncclAlltoAll", "ncclBroadcast",
       "ncclReduce", "ncclGather", "ncclScatter", "ncclSend", "ncclRecv"});
  return std::ranges::count(names, name) != 0;
}

}  // namespace

void begin(std::string_view name, const skein_arg* args) {
  ++progress.ranges;
  if (name == "ncclGroupStart") {
    ++progress.groups;
  } else if (name == "ncclGroupEnd" || name == "ncclGroupSimulateEnd") {
    progress.groups = std::max(progress.groups - 1, 0);
  } else if (moves_data(name)) {
    progress.batch.add(name, args);
  }
  if (progress.groups > 0) return;
  const Batch batch = std::exchange(progress.batch, {});
  if (!batch.is_known()) return;
  const cuda::Collective whole = batch.whole();
  tell_cuda(&whole);
  progress.launching_at = progress.ranges;
}

void end(const skein_arg* args) {
  if (progress.ranges == 0) return;
  capture::lasting<Communicators>().learn(args);
  if (progress.ranges-- != progress.launching_at) return;
  progress.launching_at = 0;
  tell_cuda(nullptr);
}

}  // namespace skein::nvtx::nccl
