// Sums of the lanes, so that no question has to read more than a small part of them.
//
// A trace is cut into about 128 *chapters* with equally many events. The sums of each are stored in
// a part of the index. A window then takes those of the chapters inside it, and reads the lanes
// only at its two ends. A small trace, or one that is still growing, has no stored sums.
#pragma once

#include "index/index.hpp"
#include "view/chapters/branches.hpp"
#include "view/chapters/census.hpp"
#include "view/chapters/tally.hpp"

namespace skein::view {

// For any number of threads.
class Chapters {
 public:
  static constexpr uint64_t usual_least = 200'000;

  // A chapter has at least so many events. All snapshots of a trace share one census.
  Chapters(index::Index& index, const LaneFile& file, uint64_t least, Census& census);

  // In order of time.
  [[nodiscard]] std::vector<Piece> pieces_of(TimeRange window) const;

  [[nodiscard]] std::vector<Tally> tallies(const Piece& piece, const Lanes& lanes) const;
  // Calls visit(tally) for each piece of the window. Counters have none.
  void each_tally(TimeRange window, const Lanes& lanes, auto&& visit) const {
    for (const Piece& piece : pieces_of(window)) {
      for (const Tally& tally : tallies(piece, lanes)) visit(tally);
    }
  }
  // At least those that have these lanes as roots.
  [[nodiscard]] std::vector<Branch> branches(const Piece& piece, const Lanes& lanes) const;
  // False only if no fact or argument of an event that starts in the piece has that text.
  [[nodiscard]] bool may_have(const Piece& piece, std::u32string_view small_text) const;
  [[nodiscard]] Lengths lengths_of(EventKind kind, std::string_view name) const;
  // How many of that name start before that time.
  [[nodiscard]] uint64_t count_before(EventKind kind, std::string_view name, Nanos time) const;

  [[nodiscard]] const LaneFile& file() const { return file_; }

 private:
  // The part ends with the offsets of an array of these, and of a list of names.
  struct Stored {
    Offset tallies = 0;
    Offset branches = 0;
    Offset trigrams = 0;
  };

  class Writer;

  [[nodiscard]] Lengths read_lengths(EventKind kind, std::string_view name) const;

  const LaneFile& file_;
  Census& census_;           // in place of stored sums
  std::vector<Nanos> cuts_;  // chapter N lies between cut N and the next
  std::shared_ptr<index::Part> part_;
  std::vector<Stored> stored_;
  std::map<std::pair<EventKind, std::string>, Offset> lengths_;  // of the first few thousand names
};

}  // namespace skein::view
