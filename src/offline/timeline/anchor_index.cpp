#include "timeline/anchor_index.hpp"

#include <algorithm>
#include <utility>

namespace skein::timeline {
namespace {

constexpr size_t page_entries = 128;

// Most searches end where the one before did, or one further on. Moves `point` to the answer.
auto partition_point_near(auto& items, size_t& point, auto is_before) {
  const auto is_point = [&](size_t i) {
    return i <= items.size() && (i == 0 || is_before(items[i - 1])) &&
           (i == items.size() || !is_before(items[i]));
  };
  if (!is_point(point)) ++point;
  if (!is_point(point)) point = std::ranges::partition_point(items, is_before) - items.begin();
  return items.begin() + static_cast<std::ptrdiff_t>(point);
}

}  // namespace

void AnchorIndex::want(EventId id) {
  if (id != 0 && std::exchange(last_wanted_, id) != id) wanted_.add(static_cast<int64_t>(id));
}

void AnchorIndex::seal() {
  int64_t previous = 0;
  wanted_.drain([&](int64_t id, std::string_view /*record*/) {
    if (id <= 0 || std::exchange(previous, id) == id) return;
    Page& page = load(entry_count_ / page_entries);
    if (page.entries.empty()) first_ids_.push_back(id);
    page.entries.push_back({static_cast<EventId>(id)});
    page.dirty = true;
    ++entry_count_;
  });
}

void AnchorIndex::offer(Parcel& parcel) {
  if (entry_count_ == 0) return;
  parcel.for_each_run([&](Key thread, std::span<Zone> zones) {
    for (Zone& zone : zones) {
      zone.referenced = offer(zone.id, {AnchorKind::zone, thread, zone.start, zone.duration});
    }
  });
  for (Mark& mark : parcel.marks)
    mark.referenced = offer(mark.id, {AnchorKind::mark, mark.thread, mark.time});
}

Anchor AnchorIndex::find(EventId id) {
  const Entry* entry = locate(id, false);
  return entry == nullptr ? Anchor() : entry->anchor;
}

bool AnchorIndex::store(EventId id, const Anchor& anchor) {
  Entry* entry = locate(id, true);
  if (entry != nullptr) entry->anchor = anchor;
  return entry != nullptr;
}

AnchorIndex::Entry* AnchorIndex::locate(EventId id, bool to_change) {
  const auto next_page = partition_point_near(first_ids_, last_page_after_,
                                              [&](EventId first) { return first <= id; });
  EventId next_wanted = next_page == first_ids_.end() ? UINT64_MAX : *next_page;
  if (next_page != first_ids_.begin()) {
    Page& page = load(next_page - first_ids_.begin() - 1);
    const auto entry = partition_point_near(page.entries, last_entry_,
                                            [&](const Entry& known) { return known.id < id; });
    if (entry != page.entries.end() && entry->id == id) {
      page.dirty |= to_change;
      return &*entry;
    }
    if (entry != page.entries.end()) next_wanted = entry->id;
  }
  unwanted_from_ = id;
  unwanted_count_ = next_wanted - id;
  return nullptr;
}

AnchorIndex::Page& AnchorIndex::load(size_t number) {
  constexpr size_t page_bytes = page_entries * sizeof(Entry);
  Page& page = cache_[number & (cache_.size() - 1)];
  if (page.number == number) return page;
  const auto bytes = [&] {
    return std::span(reinterpret_cast<char*>(page.entries.data()),
                     page.entries.size() * sizeof(Entry));
  };

  if (std::exchange(page.dirty, false)) {
    if (!file_.is_open()) file_ = File::temporary();
    file_.write_at(page.number * page_bytes, {bytes().data(), bytes().size()});
  }
  page.number = number;
  page.entries.resize(std::min(page_entries, entry_count_ - number * page_entries));
  if (!page.entries.empty()) file_.read_at(number * page_bytes, bytes());
  return page;
}

}  // namespace skein::timeline
