#include "view/answers/matcher.hpp"

#include "view/chapters/trigrams.hpp"

namespace skein::view {

std::string as_shown(std::string_view name) {
  std::string spare;
  return std::string(valid_utf8(name, spare));
}

Matcher Matcher::of_text(const LaneFile& file, std::string_view text) {
  const std::u32string wanted = in_small_letters(text);
  const auto has_it = [wanted](std::string_view name) {
    return in_small_letters(name).find(wanted) != std::u32string::npos;
  };
  // Stacks are many, and share their functions.
  const auto functions = std::make_shared<std::map<std::string, bool, std::less<>>>();
  const auto is_in_frame = [has_it, functions](const StackFrame& frame) {
    auto known = functions->find(frame.function);
    if (known == functions->end())
      known = functions->emplace(frame.function, has_it(frame.function)).first;
    return known->second;
  };
  return {file, wanted, [=, records = std::make_shared<Records>(file)](const Label& label) {
            records->forget();
            return has_it(label.site.name) || has_it(label.site.category) ||
                   std::ranges::any_of(records->stack(label.stack), is_in_frame);
          }};
}

Matcher Matcher::of_name(const LaneFile& file, std::string name) {
  return {file, {}, [name = std::move(name)](const Label& label) {
            return as_shown(label.site.name) == name;
          }};
}

bool Matcher::has_in_details(Offset details) {
  if (details == last_details_.first) return last_details_.second;
  if (text_.empty() || is_exhausted()) return false;
  --details_left_;
  records_.forget();
  last_details_ = {details, any_pair(records_.details(details), [&](std::u32string_view pair) {
                     return pair.find(text_) != std::u32string_view::npos;
                   })};
  return last_details_.second;
}

std::unordered_map<LaneId, Matcher::Prospect> Matcher::prospects(const Chapters& chapters,
                                                                 const Piece& piece,
                                                                 const Lanes& lanes) {
  const bool may_be_in_details = !text_.empty() && chapters.may_have(piece, text_);
  std::unordered_map<LaneId, Prospect> all;
  for (const Tally& tally : chapters.tallies(piece, lanes)) {
    if (tally.count > 0 && by_label_(tally.label)) {
      all[tally.lane].slices |= tally.slices;
    } else if (may_be_in_details && tally.with_details > 0) {
      all[tally.lane].needs_details = true;
    }
  }
  return all;
}

}  // namespace skein::view
