#include "questions/memory/trend.hpp"

#include <algorithm>

namespace skein::questions {

size_t last_before_teardown(std::span<const double> levels) {
  const size_t earliest = levels.size() * 3 / 4;
  const size_t eighth = levels.size() / 8;
  const double usual = std::ranges::min(levels.subspan(earliest - eighth, eighth + 1));
  size_t last = levels.size() - 1;
  while (last > earliest && levels[last] < usual) --last;
  if (last == earliest) return levels.size() - 1;
  // Back up the slope of the freeing, but not across a plateau at its top.
  for (size_t before = last - 1; before >= earliest && levels[before] >= levels[last]; --before) {
    if (levels[before] > levels[last]) last = before;
    if (last - before > 2) break;
  }
  return last;
}

Trend::Trend(std::span<const double> levels) {
  const size_t first = first_of(levels.size());
  const size_t last = levels.size() - 1;
  const size_t reach = std::max<size_t>(1, last / 16);
  const auto floor_at = [&](size_t place) {
    return std::ranges::min(levels.subspan(place + 1 - reach, reach));
  };
  for (size_t i = 0; i <= parts; ++i) {
    places_[i] = first + i * (last - first) / parts;
    floors_[i] = floor_at(places_[i]);
  }
  for (size_t place = reach - 1; place < first; ++place)
    earlier_floor_ = std::max(earlier_floor_, floor_at(place));
  for (size_t place = last; place - reach >= last * 3 / 8; place -= reach)
    largest_drop_ = std::max(largest_drop_, floor_at(place - reach) - floor_at(place));
}

double Trend::slope_between(size_t from, size_t to) const {
  return (floors_[to] - floors_[from]) / static_cast<double>(places_[to] - places_[from]);
}

bool Trend::is_steady() const {
  for (size_t i = 0; i < parts; ++i) {
    if (slope_between(i, i + 1) < slope() / 3) return false;
  }
  const bool flattens = slope_between(parts / 2, parts) < slope_between(0, parts / 2) / 2;
  // A level that wanders rises four times in a row now and then.
  if (gain() < 4 * largest_drop_) return false;
  // What is emptied now and then, and fills again, comes back to where it has been.
  return gain() > 0 && !flattens && floors_.back() - earlier_floor_ > gain() / 4;
}

}  // namespace skein::questions
