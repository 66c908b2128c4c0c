#include "view/answers/arrows.hpp"

namespace skein::view {
namespace {

class ArrowFinder {
 public:
  static constexpr size_t most = 200;

  explicit ArrowFinder(const LaneFile& file) : file_(file), records_(file) {}

  Arrows find(const Found& event) {
    using enum ArrowRecord::Kind;
    const Lane& lane = *file_.lane(event.place.lane);
    const Details details = records_.details(event.item.details);
    add_to("launched by", details.launch_id);
    for (const ArrowRecord& record : records_of(details.id)) {
      if (record.kind == launches) add("launches", record.place);
      if (record.kind == leads_to) add_to("leads to", record.other);
      if (record.kind == comes_from) add_to("comes from", record.other);
    }
    if (lane.is(EventKind::waits)) add_waker(lane, event.item, details.awaited_tid);
    if (lane.is(EventKind::zones)) add_launches_inside(lane, event.item);

    std::ranges::stable_sort(found_.all, {}, [](const Arrow& arrow) {
      return std::tuple(arrow.kind != "launched by", arrow.kind, arrow.end.item.start);
    });
    found_.is_abridged |= found_.all.size() > most;
    found_.all.resize(std::min(found_.all.size(), most));
    return std::move(found_);
  }

 private:
  std::vector<ArrowRecord> records_of(EventId id) {
    if (id == 0) return {};
    std::vector<ArrowRecord> records = file_.arrows_of(id, 2 * most);
    found_.is_abridged |= records.size() == 2 * most;
    return records;
  }

  void add(std::string_view kind, ItemId place) {
    if (const std::optional<Item> item = file_.item_at(place))
      found_.all.push_back({kind, {*item, place}});
  }

  void add_to(std::string_view kind, EventId id) {
    if (id == 0) return;
    for (const ArrowRecord& record : file_.arrows_of(id, 1)) {
      if (record.kind == ArrowRecord::Kind::is_at) add(kind, record.place);
    }
  }

  // The earliest of each depth, so that the first of all is among them.
  void add_launches_inside(const Lane& lane, const Item& zone) {
    constexpr size_t pages_of_a_lane = 100;
    for (const Lane* row = file_.lane(lane.below); row != nullptr; row = file_.lane(row->below)) {
      const size_t limit = found_.all.size() + most;
      size_t pages = 0;
      const auto has_room = [&](const Summary& run) {
        if (pages < pages_of_a_lane && found_.all.size() < limit) {
          pages += run.height == 0 ? 1 : 0;
          return true;
        }
        found_.is_abridged |= file_.has_arrows();
        return false;
      };
      const auto add_launches = [&](const Item& item, ItemId /*place*/) {
        if (item.details == 0 || item.start < zone.start || item.end() > zone.end()) return;
        records_.forget();
        for (const ArrowRecord& record : records_of(records_.details(item.details).id)) {
          if (record.kind == ArrowRecord::Kind::launches) add("launches", record.place);
        }
      };
      file_.each(*row, {zone.start, zone.end()}, add_launches, has_room);
    }
  }

  [[nodiscard]] int64_t inferred_waker(int64_t tid, const Item& wait) const {
    int64_t waker = 0;
    for (const Waking& waking : file_.wakings()) {
      if (waking.waiter_tid == tid && waking.time >= wait.start && waking.time < wait.end())
        waker = waking.waker_tid;
    }
    return waker;
  }

  // To the last thing that the other thread was seen to do before the wait ended.
  void add_waker(const Lane& waiter, const Item& wait, int64_t awaited_tid) {
    const int64_t tid = awaited_tid != 0 ? awaited_tid : inferred_waker(waiter.tid, wait);
    if (tid == 0 || tid == waiter.tid) return;
    Lanes lanes = file_.lanes_that([&](const Lane& lane) {
      return lane.tid == tid && !lane.is(EventKind::path) && !lane.is(EventKind::marks);
    });
    // The ranks of a job run on several machines, each of which has its own tids.
    const auto is_foreign = [&](const Lane* lane) { return lane->process != waiter.process; };
    if (!std::ranges::all_of(lanes, is_foreign)) std::erase_if(lanes, is_foreign);

    std::optional<Found> best;
    std::tuple<bool, Nanos, Nanos> best_rank;
    for (const Lane* lane : lanes) {
      const std::optional<Found> last = file_.item_until(*lane, wait.end() - 1);
      if (!last) continue;
      // A thread that has woken another often waits next, so that wait is the last resort.
      const bool is_work = !lane->is(EventKind::waits) && last->item.end() >= wait.start;
      const std::tuple rank(is_work, std::min(last->item.end(), wait.end()), last->item.start);
      if (!best || rank > best_rank) std::tie(best, best_rank) = std::tie(last, rank);
    }
    if (best) found_.all.push_back({awaited_tid != 0 ? "ended by" : "probably ended by", *best});
  }

  const LaneFile& file_;
  Records records_;
  Arrows found_;
};

}  // namespace

Arrows arrows_of(const LaneFile& file, const Found& event) {
  return ArrowFinder(file).find(event);
}

}  // namespace skein::view
