#include "capture/mpi/communicators.hpp"

#include <algorithm>
#include <numeric>

namespace skein::mpi {
namespace {

// `get` gives one of the communicator's two groups.
std::vector<int> world_ranks_in(Word handle, int (*get)(Word, Word*)) {
  Word group = 0;
  int size = 0;
  get(handle, &group);
  library.group_size(group, &size);
  std::vector<int> places(size);
  std::iota(places.begin(), places.end(), 0);
  std::vector<int> ranks = places;
  if (handle != library.world) {
    Word everyone = 0;
    library.comm_group(library.world, &everyone);
    library.group_translate_ranks(group, size, places.data(), everyone, ranks.data());
    library.group_free(&everyone);
  }
  library.group_free(&group);
  return ranks;
}

// Each call has it as an argument, so it is kept short.
std::string name_of_ranks(const std::vector<int>& ranks) {
  constexpr size_t longest = 24;
  std::string name;
  for (size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
    while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1) ++last;
    name.append(first > 0 ? "," : "").append(ranks[first] < 0 ? "?" : std::to_string(ranks[first]));
    if (last > first) name.append("-").append(std::to_string(ranks[last]));
  }
  if (name.size() <= longest) return name;
  const std::string mark = std::to_string(std::hash<std::string>()(name) % 1'000'000'000);
  return std::to_string(ranks.size()) + " ranks, " + mark;
}

}  // namespace

std::shared_ptr<const Communicator> Communicators::describe(Word handle) {
  int flag = 0;
  if (library.initialized(&flag) != 0 || flag == 0) return nullptr;
  Communicator made;
  library.comm_rank(handle, &made.own_place);
  library.comm_rank(library.world, &made.own_rank);
  made.peers = world_ranks_in(handle, library.comm_group);
  made.name = handle == library.world ? "world" : name_of_ranks(made.peers);
  library.comm_test_inter(handle, &flag);
  made.joins_two_groups = flag != 0;
  if (made.joins_two_groups) {
    made.peers = world_ranks_in(handle, library.comm_remote_group);
    const std::string other = name_of_ranks(made.peers);
    made.name = std::min(made.name, other) + " and " + std::max(made.name, other);
  }
  if (const uint64_t uses = ++uses_of_names_[made.name]; uses > 1)
    made.name += "#" + std::to_string(uses);
  made.hash = std::hash<std::string>()(made.name);
  return std::make_shared<const Communicator>(std::move(made));
}

const std::shared_ptr<const Communicator>& Communicators::find(Word handle) {
  if (handle == library.world) {
    if (has_world_.load(std::memory_order_acquire)) return world_;
    const std::scoped_lock lock(mutex_);
    if (!has_world_) world_ = describe(handle);
    has_world_ = true;
    return world_;
  }
  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = known_.try_emplace(handle);
  if (is_new) known->second = describe(handle);
  return known->second;
}

void Communicators::note_made(Word handle) {
  if (handle == library.null_communicator) return;
  const std::scoped_lock lock(mutex_);
  known_[handle] = describe(handle);
}

void Communicators::note_freed(Word handle) {
  const std::scoped_lock lock(mutex_);
  known_.erase(handle);
}

}  // namespace skein::mpi
