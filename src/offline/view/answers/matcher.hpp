// Which events a search means.
#pragma once

#include "view/chapters/chapters.hpp"
#include "view/lanes/records.hpp"

namespace skein::view {

// For one thread.
class Matcher {
 public:
  // Those that have the text, in capitals or not, in their name, category or stack, or in a
  // "key=value".
  static Matcher of_text(const LaneFile& file, std::string_view text);
  // Those with just that name, as the page was told it.
  static Matcher of_name(const LaneFile& file, std::string name);

  bool operator()(const Item& item) {
    return by_label_(item.label) || (item.details != 0 && has_in_details(item.details));
  }
  bool has_label(Offset label) { return by_label_(label); }

  // For each lane that may have a match that starts in a chapter: the slices in which one does by
  // its label, and whether others may by their details.
  struct Prospect {
    uint64_t slices = 0;
    bool needs_details = false;
  };
  std::unordered_map<LaneId, Prospect> prospects(const Chapters& chapters, const Piece& piece,
                                                 const Lanes& lanes);

  // From now on, details match nothing once so many have been read.
  void limit_details(uint64_t most) { details_left_ = most; }
  [[nodiscard]] bool is_exhausted() const { return details_left_ == 0; }

 private:
  Matcher(const LaneFile& file, std::u32string text, std::function<bool(const Label&)> test)
      : text_(std::move(text)), by_label_(file, std::move(test)), records_(file) {}

  bool has_in_details(Offset details);

  std::u32string text_;  // empty if details do not count
  ByLabel<bool> by_label_;
  Records records_;
  uint64_t details_left_ = UINT64_MAX;
  std::pair<Offset, bool> last_details_;
};

// As it reads in JSON.
std::string as_shown(std::string_view name);

}  // namespace skein::view
