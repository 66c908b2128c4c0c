#include "formats/import/holes.hpp"

namespace skein {

void Holes::add_missing(const Launches::Work& work) {
  constexpr size_t most = 100'000;
  if (work.is_operation && work.launch && by_launch_.size() < most)
    by_launch_[{work.queue, work.launch->start}] = {work.launch->start, time_limit};
}

void Holes::add_neighbour(const Launches::Work& work) {
  if (!work.is_operation || !work.launch) return;
  auto hole = by_launch_.lower_bound({work.queue, work.launch->start});
  if (hole != by_launch_.end() && hole->first.first == work.queue)
    hole->second.start = std::max(hole->second.start, work.time.end);
  if (hole == by_launch_.begin()) return;
  --hole;
  if (hole->first.first == work.queue)
    hole->second.end = std::min(hole->second.end, work.time.start);
}

std::vector<Gap> Holes::gaps() const {
  std::vector<Gap> gaps;
  // Several in a row make one, from the start of the first to the end of the last.
  std::optional<std::pair<Key, Nanos>> first;
  for (const auto& [key, time] : by_launch_) {
    if (!first || first->first != key.first) first = {key.first, time.start};
    if (time.end == time_limit) continue;
    if (time.end > first->second)
      gaps.push_back({0, GapKind::missing, first->second, time.end - first->second});
    first.reset();
  }
  return gaps;
}

}  // namespace skein
