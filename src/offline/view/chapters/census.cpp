#include "view/chapters/census.hpp"

#include "view/lanes/records.hpp"

namespace skein::view {
namespace {

// Not if an event has come late and gone before it, or has pushed it to another lane.
bool is_still_there(const LaneFile& file, const Found& event) {
  const std::optional<Item> item = file.item_at(event.place);
  return item && item->start == event.item.start && item->duration == event.item.duration;
}

// Events in the live buffers may still move by a few nanoseconds, as the clock is calibrated.
Nanos end_of_stored(const LaneFile& file) {
  constexpr Nanos longest_in_buffers = 1'000'000'000;
  Nanos end = 0;
  for (const Lane& lane : file.lanes()) end = std::max(end, lane.root.end);
  return file.is_recording() ? end - longest_in_buffers : all_time.end;
}

// Goes on in a lane after `last`, and moves that along. An event that may yet change is set aside,
// with all behind it.
struct Counter {
  void count(const Lane& lane, std::optional<Found>& last) {
    const uint64_t first_new = last ? last->place.ordinal + 1 : 0;
    bool is_settled = true;
    const auto add = [&](const Item& item, ItemId place) {
      if (place.ordinal < first_new || item.start >= limit) return;
      is_settled = is_settled && !item.unfinished && item.end() < stored_until;
      if (is_settled) last = {item, place};
      if (!has_name(item.label)) return;
      const Instance instance = {item.start, item.duration, place};
      is_settled ? lengths.add(instance) : unsettled.push_back(instance);
    };
    file.each(lane, {last ? last->item.start : all_time.start, limit}, add);
  }

  const LaneFile& file;
  ByLabel<bool> has_name;
  Nanos limit;
  Lengths& lengths;
  std::vector<Instance> unsettled;
  Nanos stored_until = end_of_stored(file);
};

}  // namespace

Lengths Census::lengths_of(const LaneFile& file, EventKind kind, std::string_view name) {
  return count(file, {kind, std::string(name), all_time.end});
}

uint64_t Census::count_before(const LaneFile& file, EventKind kind, std::string_view name,
                              Nanos time) {
  return count(file, {kind, std::string(name), time}).count();
}

std::shared_ptr<Census::Count> Census::count_for(const Key& key) {
  constexpr size_t most = 50;
  const std::scoped_lock lock(mutex_);
  const auto known = std::ranges::find(counts_, key, [](const auto& each) { return each.first; });
  if (known != counts_.end()) {
    std::rotate(known, known + 1, counts_.end());
  } else {
    if (counts_.size() == most) counts_.erase(counts_.begin());
    counts_.emplace_back(key, std::make_shared<Count>());
  }
  return counts_.back().second;
}

Lengths Census::count(const LaneFile& file, const Key& key) {
  const std::shared_ptr<Count> kept = count_for(key);
  const std::scoped_lock lock(kept->mutex);
  std::map<LaneId, Found> before;
  for (const Found& last : std::exchange(kept->reached, {})) before[last.place.lane] = last;
  // Nothing is kept while the lanes are read, since that may throw.
  Lengths lengths = std::exchange(kept->lengths, {});
  if (!std::ranges::all_of(before,
                           [&](const auto& each) { return is_still_there(file, each.second); })) {
    before.clear();
    lengths = {};
  }

  Counter counter = {file, labels_named(file, std::get<std::string>(key)), std::get<Nanos>(key),
                     lengths};
  std::vector<Found> reached;
  for (const Lane* lane : file.lanes_of(std::get<EventKind>(key))) {
    std::optional<Found> last;
    if (const auto known = before.find(lane->id); known != before.end()) last = known->second;
    counter.count(*lane, last);
    if (last) reached.push_back(*last);
  }
  kept->lengths = lengths;
  kept->reached = std::move(reached);

  for (const Instance& instance : counter.unsettled) lengths.add(instance);
  lengths.finish();
  return lengths;
}

}  // namespace skein::view
