// The sums of the items that have one label, in one lane and one piece of time.
#pragma once

#include "view/chapters/piece.hpp"

namespace skein::view {

// Stored as it lies in memory.
struct Tally {
  static constexpr int slice_count = 64;

  struct Pick {
    Nanos start = 0;  // no earlier than the piece
    Nanos length = -1;
    uint64_t ordinal = 0;
  };

  LaneId lane = 0;
  Offset label = 0;
  uint64_t count = 0;
  uint64_t with_details = 0;
  Nanos time = 0;       // which counts once where events of one name lie inside each other
  Nanos whole = 0;      // of zones, without that rule
  Nanos self = 0;       // of zones
  uint64_t slices = 0;  // of a chapter: a bit for each equal part of it in which one starts
  Pick inner;           // the longest that ends in the piece
  Pick outer;           // and the longest that lasts beyond it

  // For a window that begins with the first piece, and ends at that time.
  [[nodiscard]] Pick longest_until(Nanos end) const {
    Pick cut = outer;
    if (cut.length >= 0 && end < cut.start + cut.length) cut.length = end - cut.start;
    return cut.length > inner.length ? cut : inner;
  }

  static Nanos slice_length(TimeRange chapter) {
    return (chapter.end - chapter.start) / slice_count + 1;
  }
};

void add_tallies(const LaneFile& file, const Lane& lane, const Piece& piece,
                 std::vector<Tally>& all);

}  // namespace skein::view
