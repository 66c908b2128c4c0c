// Finds single events by name, time and length.
#include <bit>

#include "model/vocabulary.hpp"
#include "view/answers/answers.hpp"
#include "view/answers/matcher.hpp"

namespace skein::view {
namespace {

using Position = std::pair<Nanos, ItemId>;

class Search {
 public:
  explicit Search(const Asking& ask)
      : file_(ask.file),
        chapters_(ask.trace.chapters()),
        lanes_(ask.lanes()),
        from_(ask.number("start"), ask.place()),
        is_backward_(ask.has("backward")),
        matches_(ask.has("name") ? Matcher::of_name(file_, ask.text("name"))
                                 : Matcher::of_text(file_, ask.text("text"))) {
    std::erase_if(lanes_, [](const Lane* lane) {
      return lane->is(EventKind::counter) || lane->is(EventKind::path);
    });
  }

  std::optional<ItemId> run() {
    std::vector<Piece> pieces =
        chapters_.pieces_of(is_backward_ ? TimeRange{all_time.start, from_.first}
                                         : TimeRange{from_.first, all_time.end});
    if (is_backward_) std::ranges::reverse(pieces);
    for (const Piece& piece : pieces) {
      look_in(piece);
      if (best_) return best_->second;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool precedes(Position a, Position b) const { return is_backward_ ? b < a : a < b; }

  void look_in(const Piece& piece) {
    std::unordered_map<LaneId, Matcher::Prospect> prospects;
    if (piece.chapter) prospects = matches_.prospects(chapters_, piece, lanes_);
    const auto consider = [&](const Item& item, ItemId place) {
      const Position position = {item.start, place};
      const bool starts_here =
          item.start >= piece.time.start && (piece.is_last || item.start < piece.time.end);
      if (starts_here && precedes(from_, position) && (!best_ || precedes(position, *best_)) &&
          matches_(item))
        best_ = position;
    };
    const auto may_be_nearer = [&](const Summary& run) {
      return !best_ || (is_backward_ ? run.end >= best_->first : run.start <= best_->first);
    };
    for (const Lane* lane : lanes_) {
      if (!piece.chapter || prospects.contains(lane->id))
        file_.each(*lane, piece.time, consider, may_be_nearer);
    }
  }

  const LaneFile& file_;
  const Chapters& chapters_;
  Lanes lanes_;
  Position from_;
  bool is_backward_;
  Matcher matches_;
  std::optional<Position> best_;
};

std::optional<ItemId> longest_of_any_name(const LaneFile& file, const Lanes& lanes,
                                          TimeRange window) {
  const Piece piece = {window};
  std::optional<ItemId> best;
  Nanos longest = -1;
  const auto consider = [&](const Item& item, ItemId place) {
    if (!piece.has(item) || time_in(window, item) <= longest) return;
    best = place;
    longest = time_in(window, item);
  };
  for (const Lane* lane : lanes) {
    if (lane->is(EventKind::counter) || lane->is(EventKind::path)) continue;
    file.each(*lane, window, consider, [&](const Summary& run) { return run.longest > longest; });
  }
  return best;
}

std::optional<ItemId> highest_value(const LaneFile& file, const Lanes& lanes, TimeRange window) {
  std::optional<ItemId> best;
  double highest = -std::numeric_limits<double>::infinity();
  const auto consider = [&](const Item& item, ItemId place) {
    if (std::bit_cast<double>(item.extra) <= highest) return;
    best = place;
    highest = std::bit_cast<double>(item.extra);
  };
  for (const Lane* lane : lanes) {
    // The summaries know the highest of all, so nothing lower need be opened on the way to that.
    const bool is_whole = window.start <= lane->root.start && window.end >= lane->root.end;
    file.each(*lane, window, consider, [&](const Summary& run) {
      return run.high > highest && (!is_whole || run.high == lane->root.high);
    });
  }
  return best;
}

}  // namespace

std::optional<ItemId> find_next(const Asking& ask) {
  return Search(ask).run();
}

std::optional<ItemId> find_longest(const Asking& ask) {
  const TimeRange window = ask.window_or_all();
  const std::string name = ask.text("name");
  Lanes lanes = ask.lanes();
  if (name.empty()) return longest_of_any_name(ask.file, lanes, window);

  ByLabel<bool> has_name(
      ask.file, [&](const Label& label) { return is_called(as_shown(label.site.name), name); });
  std::optional<ItemId> best;
  Nanos longest = -1;
  ask.trace.chapters().each_tally(window, lanes, [&](const Tally& tally) {
    const Tally::Pick pick = tally.longest_until(window.end);
    if (pick.length <= longest || !has_name(tally.label)) return;
    best = {tally.lane, pick.ordinal};
    longest = pick.length;
  });
  std::erase_if(lanes, [&](const Lane* lane) {
    return !lane->is(EventKind::counter) || lane->root.count == 0 || !has_name(lane->root.label);
  });
  return best ? best : highest_value(ask.file, lanes, window);
}

std::optional<ItemId> find_slowest(const Asking& ask) {
  const TimeRange window = ask.window();
  std::optional<ItemId> best;
  Nanos longest = -1;
  const auto consider = [&](const Item& item, ItemId place) {
    if (item.start >= window.start && item.duration > longest)
      std::tie(best, longest) = std::tie(place, item.duration);
  };
  for (const Lane* lane : ask.lanes())
    ask.file.each(*lane, window, consider,
                  [&](const Summary& run) { return run.longest > longest; });
  return best;
}

std::optional<ItemId> find_spanning(const Asking& ask) {
  const TimeRange span = ask.window();
  const auto fits = [&](const Lane& lane, const Item& item) {
    const bool is_moment = span.start == span.end;
    // A sample is drawn before its moment, and the mark of a frame as all of that frame.
    if (lane.is(EventKind::samples)) return is_moment && item.end() == span.end;
    if (item.start != span.start) return false;
    if (is_moment && (lane.is(EventKind::counter) || lane.is(EventKind::frames))) return true;
    // The length of a request may be given as its latency.
    return item.end() == span.end || (lane.is(EventKind::requests) &&
                                      static_cast<Nanos>(item.extra) == span.end - span.start);
  };
  std::vector<Found> fitting;
  for (const Lane* lane : ask.lanes()) {
    if (lane->is(EventKind::path)) continue;
    ask.file.each(*lane, {span.start, span.start}, [&](const Item& item, ItemId place) {
      if (fits(*lane, item)) fitting.push_back({item, place});
    });
  }
  // Several are told apart by their name, and failing that none is chosen.
  if (fitting.size() > 1) {
    Matcher has_name = Matcher::of_name(ask.file, ask.text("called"));
    std::erase_if(fitting, [&](const Found& each) { return !has_name(each.item); });
  }
  return fitting.empty() ? std::nullopt : std::optional(fitting[0].place);
}

}  // namespace skein::view
