#include "formats/lanes.hpp"

#include <algorithm>

namespace skein {
namespace {

constexpr size_t entries_in_memory = 1 << 16;

}  // namespace

std::optional<uint32_t> Lanes::place(Nanos start, Nanos duration) {
  const auto free = std::ranges::find_if(free_from_, [&](Nanos time) { return time <= start; });
  const auto lane = static_cast<uint32_t>(free - free_from_.begin());
  if (lane == limit) return std::nullopt;
  if (lane == free_from_.size()) free_from_.emplace_back();
  free_from_[lane] = start + std::max<Nanos>(duration, 1);
  return lane;
}

void RowIndex::add(Nanos start, EventId id, uint64_t row) {
  if (newest_.size() == entries_in_memory) {
    if (!older_.is_open()) older_ = File::temporary();
    older_.write({reinterpret_cast<const char*>(newest_.data()), newest_.size() * sizeof(Entry)});
    older_count_ += newest_.size();
    newest_.clear();
  }
  newest_.push_back({start, id, row});
}

std::optional<uint64_t> RowIndex::find(Nanos start, EventId id) const {
  const uint64_t count = older_count_ + newest_.size();
  uint64_t first = 0;
  for (uint64_t last = count; first < last;) {
    const uint64_t middle = first + (last - first) / 2;
    if (at(middle).start < start) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  for (; first < count; ++first) {
    const Entry entry = at(first);
    if (entry.start != start) break;
    if (entry.id == id) return entry.row;
  }
  return std::nullopt;
}

RowIndex::Entry RowIndex::at(uint64_t position) const {
  if (position >= older_count_) return newest_[position - older_count_];
  Entry entry;
  older_.read_at(position * sizeof(Entry), {reinterpret_cast<char*>(&entry), sizeof(Entry)});
  return entry;
}

}  // namespace skein
