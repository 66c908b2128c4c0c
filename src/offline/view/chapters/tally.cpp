#include "view/chapters/tally.hpp"

#include "model/sums.hpp"
#include "view/chapters/numbering.hpp"

namespace skein::view {
namespace {

Nanos counted_time(const Piece& piece, EventKind kind, const Item& item) {
  const Nanos time = time_in(piece.time, item);
  const auto extra = static_cast<Nanos>(item.extra);
  if (kind == EventKind::ranges)
    return time - std::max<Nanos>(time_in(piece.time, {item.start, extra}), 0);
  if (kind == EventKind::samples && item.start > piece.time.start) return time + extra;
  return item.is_recursive ? 0 : time;
}

}  // namespace

void add_tallies(const LaneFile& file, const Lane& lane, const Piece& piece,
                 std::vector<Tally>& all) {
  const size_t first = all.size();
  const EventKind kind = lane.kind();
  const TimeRange window = piece.time;
  const double slices_in_a_nanosecond =
      piece.chapter ? 1 / static_cast<double>(Tally::slice_length(window)) : 0;
  Numbering numbers;
  piece.each(file, lane, [&](const Item& item, ItemId place) {
    const size_t number = first + numbers(item.label);
    if (number == all.size()) all.push_back({lane.id, item.label});
    Tally& tally = all[number];
    add_to(tally.time, counted_time(piece, kind, item));
    if (kind == EventKind::zones) {
      add_to(tally.whole, time_in(window, item));
      add_to(tally.self, self_time_in(window, file, lane, item));
    }
    if (!piece.counts(item)) return;
    ++tally.count;
    tally.with_details += item.details != 0 ? 1 : 0;
    const Nanos start = std::max(item.start, window.start);
    Tally::Pick& pick = item.end() > window.end ? tally.outer : tally.inner;
    if (item.end() - start > pick.length) pick = {start, item.end() - start, place.ordinal};
    if (!piece.chapter) return;
    const double slice = static_cast<double>(start - window.start) * slices_in_a_nanosecond;
    tally.slices |= uint64_t{1} << std::min(static_cast<int>(slice), Tally::slice_count - 1);
  });
}

}  // namespace skein::view
