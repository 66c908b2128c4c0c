#include "view/answers/picture.hpp"

#include <bit>

#include "formats/flame/boxes.hpp"

namespace skein::view {
namespace {

// The names of one picture, each once.
class Names {
 public:
  explicit Names(const LaneFile& file) : file_(file) {}

  size_t number_of(Offset site) {
    const auto [entry, is_new] = numbers_.try_emplace(site, sites_.size());
    if (is_new) sites_.push_back(site);
    return entry->second;
  }

  void write(render::Json& json) const {
    constexpr size_t longest = 300;
    Arena arena;
    json.key("names").array([&] {
      for (const Offset site : sites_) {
        json.value(flame::shortened(file_.site(site, arena).name, longest));
        arena.clear();
      }
    });
  }

 private:
  const LaneFile& file_;
  std::unordered_map<Offset, size_t> numbers_;
  std::vector<Offset> sites_;
};

void write_events(render::Json& json, std::span<const Box> boxes, Names& names) {
  json.array([&] {
    for (const auto& [events, ordinal] : boxes) {
      json.value(events.start);
      json.value(events.end);
      json.value(names.number_of(events.site));
      json.value(events.count);
      json.value(events.count == 1 ? ordinal : events.busy);
      json.value(events.unfinished);
    }
  });
}

}  // namespace

std::vector<Box> boxes_of(const LaneFile& file, const Lane& lane, TimeRange window, size_t cells) {
  const Nanos width = (window.end - window.start) / static_cast<Nanos>(cells) + 1;
  const Nanos first = window.start / width;
  std::vector<Box> merged(cells + 2);
  const auto cell_at = [&](Nanos time) -> Box& {
    return merged[std::clamp<Nanos>(time / width - first, 0, std::ssize(merged) - 1)];
  };
  std::vector<Box> boxes;
  const auto add = [&](const Item& item, ItemId place) {
    // Only in the last lane of a track that has run out of them can wide events be this many.
    const bool is_wide = item.duration >= width && boxes.size() < 2 * merged.size();
    Box& box = is_wide ? boxes.emplace_back() : cell_at(item.start);
    box.events.add(item);
    if (lane.is(Role::counter)) box.events.add_value(std::bit_cast<double>(item.extra));
    box.ordinal = place.ordinal;
  };
  file.each(lane, window, add, [&](const Summary& summary) {
    if (summary.count == 1 || summary.end - summary.start >= width) return true;
    cell_at(summary.start).events.add(summary);
    return false;
  });
  std::ranges::copy_if(merged, std::back_inserter(boxes),
                       [](const Box& box) { return box.events.count > 0; });
  std::ranges::stable_sort(boxes, {}, [](const Box& box) { return box.events.start; });
  return boxes;
}

void write_levels(render::Json& json, std::span<const Box> boxes) {
  json.array([&] {
    for (const Box& box : boxes) {
      json.value(box.events.start);
      json.value(box.events.end);
      for (const double level : {box.events.low, box.events.high, box.events.last})
        json.value(level);
    }
  });
}

std::string picture_json(const LaneFile& file, Lanes lanes, TimeRange window, size_t cells) {
  Names names(file);
  render::Json json;
  json.object([&] {
    json.rows("lanes", lanes, [&](const Lane* lane) {
      const std::vector<Box> boxes = boxes_of(file, *lane, window, cells);
      json.field("id", lane->id).key("boxes");
      lane->is(Role::counter) ? write_levels(json, boxes) : write_events(json, boxes, names);
    });
    names.write(json);
  });
  return json.text();
}

}  // namespace skein::view
