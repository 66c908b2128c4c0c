#include "view/answers/find.hpp"

#include "base/text.hpp"
#include "model/vocabulary.hpp"

namespace skein::view {
namespace {

bool contains(std::string_view name, std::string_view text) {
  const auto small = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
  return text.empty() || !std::ranges::search(name, text, {}, small, small).empty();
}

class Search {
 public:
  Search(const LaneFile& file, std::string_view text, Position from, bool backward)
      : file_(file),
        from_(from),
        backward_(backward),
        matches_(file, [text](std::string_view name) {
          std::string spare;
          return contains(valid_utf8(name, spare), text);
        }) {}

  // Looks at the events that start in the window.
  std::optional<Position> in(TimeRange window) {
    for (const Lane& lane : file_.lanes()) {
      if (lane.is(Role::counter)) continue;
      file_.each(lane, window, [&](const Item& item, ItemId place) {
        if (item.start < window.start || !matches_(item.site)) return;
        const Position position = {item.start, place};
        if (precedes(from_, position) && (!best_ || precedes(position, *best_))) best_ = position;
      });
    }
    return best_;
  }

 private:
  [[nodiscard]] bool precedes(Position a, Position b) const { return backward_ ? b < a : a < b; }

  const LaneFile& file_;
  Position from_;
  bool backward_;
  BySite<bool> matches_;
  std::optional<Position> best_;
};

}  // namespace

// The window grows, so the cost follows the distance to the match and not the size of the trace.
std::optional<ItemId> find_next(const LaneFile& file, std::string_view text, Position from,
                                bool backward) {
  TimeRange all;
  for (const Lane& lane : file.lanes()) {
    if (lane.root.count > 0) all.include({lane.root.start, lane.root.end});
  }
  if (all.empty()) return std::nullopt;
  Search search(file, text, from, backward);
  Nanos near = std::clamp(from.start, all.start, all.end);
  for (Nanos width = ((all.end - all.start) >> 16) + 1;;) {
    const Nanos room = backward ? near - all.start : all.end - near;
    const Nanos step = std::min(width, room);
    const Nanos far = backward ? near - step : near + step;
    if (const auto found = search.in({std::min(near, far), std::max(near, far)}))
      return found->place;
    if (step == room) return std::nullopt;
    near = far;
    width += std::min(width, room - width);
  }
}

std::optional<ItemId> find_longest(const LaneFile& file, Lanes lanes, TimeRange window,
                                   std::string_view name) {
  BySite<bool> matches(file, [&](std::string_view candidate) {
    std::string spare;
    candidate = valid_utf8(candidate, spare);
    return candidate == name || with_numbers_folded(candidate) == name;
  });
  std::optional<ItemId> best;
  Nanos longest = -1;
  const auto consider = [&](const Item& item, ItemId place) {
    if (item.duration <= longest || (!name.empty() && !matches(item.site))) return;
    best = place;
    longest = item.duration;
  };
  for (const Lane* lane : lanes) {
    if (lane->is(Role::counter) && name.empty()) continue;
    file.each(*lane, window, consider,
              [&](const Summary& summary) { return summary.longest > longest; });
  }
  return best;
}

std::optional<ItemId> find_spanning(const LaneFile& file, TimeRange span) {
  std::optional<ItemId> found;
  for (const Lane& lane : file.lanes()) {
    const bool is_moment = span.start == span.end && lane.is(Role::counter);
    file.each(lane, {span.start, span.start}, [&](const Item& item, ItemId place) {
      if (!found && item.start == span.start &&
          (is_moment || item.start + item.duration == span.end))
        found = place;
    });
  }
  return found;
}

}  // namespace skein::view
