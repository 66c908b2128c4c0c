#include "formats/lanes.hpp"

#include <algorithm>

namespace skein {

std::optional<uint32_t> Lanes::place(Nanos start, Nanos duration) {
  const auto free = std::ranges::find_if(free_from_, [&](Nanos time) { return time <= start; });
  const auto lane = static_cast<uint32_t>(free - free_from_.begin());
  if (lane == limit) return std::nullopt;
  if (lane == free_from_.size()) free_from_.emplace_back();
  free_from_[lane] = start + std::max<Nanos>(duration, 1);
  return lane;
}

std::optional<uint64_t> RowIndex::find(Nanos start, EventId id) const {
  size_t place = entries_.partition_point([&](const Entry& entry) { return entry.start < start; });
  for (; place < entries_.size() && entries_[place].start == start; ++place) {
    if (entries_[place].id == id) return entries_[place].row;
  }
  return std::nullopt;
}

}  // namespace skein
