#include "index/lookup.hpp"

#include <bit>

namespace skein::index {
namespace {

constexpr size_t most_held_cells = size_t{1} << 20;
constexpr size_t most_held_portions = 256;
// Copying a row and indexing it takes about as long as loading this many.
constexpr uint64_t cost_of_copy = 20;

bool contains(Bounds bounds, int64_t id) {
  return bounds.low <= id && id <= bounds.high;
}

}  // namespace

Lookup::Lookup(const Derived& derived, const tables::Table& table, tables::ColumnSet columns)
    : reader_(derived, table, columns | tables::only(0)),
      width_(std::popcount(columns) + 2),
      budget_(cost_of_copy * derived.row_count(table)) {}

bool Lookup::Held::choose(int64_t id) {
  if (!contains(bounds, id)) return false;
  // The ids of a thread's zones often follow one another, but for the ancestors that come first.
  const auto from_end = static_cast<size_t>(bounds.high - id);
  auto place =
      places.end() - 1 - static_cast<std::ptrdiff_t>(std::min(from_end, places.size() - 1));
  if (place->first != id) place = std::ranges::lower_bound(places, std::pair(id, uint32_t{0}));
  rows.chosen[0] = place->second;
  return place->first == id;
}

const Rows* Lookup::find(int64_t id) {
  for (auto held = held_.begin(); held != held_.end(); ++held) {
    if (!held->choose(id)) continue;
    held_.splice(held_.begin(), held_, held);
    return &held->rows;
  }
  // From a little before the last that was found, and on round the end.
  const size_t count = reader_.entries.size();
  const size_t last = held_.empty() ? 0 : held_.front().entry;
  const size_t start = last - std::min<size_t>(last, 32);
  for (size_t i = 0; i < count; ++i, ++work_) {
    const size_t number = (start + i) % count;
    if (!contains(reader_.entries.at(number).bounds[0], id) ||
        std::ranges::count(held_, number, &Held::entry) > 0)
      continue;
    if (Held& held = hold(number); held.choose(id)) return &held.rows;
  }
  return nullptr;
}

Lookup::Held& Lookup::hold(size_t number) {
  // The memory of the one that goes serves the one that comes.
  Held spare;
  while (held_cells_ > most_held_cells || held_.size() >= most_held_portions) {
    spare = std::move(held_.back());
    held_.pop_back();
    held_cells_ -= spare.places.capacity() * width_;
  }
  Held& held = held_.emplace_front(std::move(spare));
  const Entry& entry = reader_.entries.at(number);
  held.entry = number;
  held.bounds = entry.bounds[0];
  reader_.load(entry, held.rows);
  held.places.resize(entry.rows);
  for (const uint32_t row : held.rows.chosen)
    held.places[row] = {bounded_value(held.rows.cells[0][row]), row};
  if (!std::ranges::is_sorted(held.places)) std::ranges::sort(held.places);
  held.rows.chosen.resize(1);
  held_cells_ += held.places.capacity() * width_;
  work_ += entry.rows;
  return held;
}

}  // namespace skein::index
