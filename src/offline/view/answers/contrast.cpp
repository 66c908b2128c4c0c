// How one frame, step, request or zone differs from a typical one of its name.
#include <fmt/core.h>

#include "base/units.hpp"
#include "model/vocabulary.hpp"
#include "render/json_page.hpp"
#include "view/answers/answers.hpp"
#include "view/answers/sums.hpp"
#include "view/lanes/records.hpp"

namespace skein::view {
namespace {

enum class Side : uint8_t { own, other_threads };

// A frame, a step or a batch has what its thread and the GPU do meanwhile. The waits of other
// threads are left out, since those of an idle one grow with any frame.
Lanes lanes_inside(const LaneFile& file, const Found& event, Side side) {
  using enum EventKind;
  const Lane& own = *file.lane(event.place.lane);
  Lanes lanes = file.lanes_that([&](const Lane& lane) {
    const bool is_work = lane.is(zones) || lane.is(samples);
    if (own.is(frames) || own.is(batches)) {
      if (lane.process != own.process) return false;
      const bool is_its_thread = lane.tid == static_cast<int64_t>(event.item.extra);
      if (side == Side::other_threads) return is_work && !is_its_thread;
      return lane.is(operations) || (is_its_thread && (is_work || lane.is(waits)));
    }
    if (side == Side::other_threads) return false;
    if (own.is(requests)) return lane.id == own.below;
    return lane.track == own.track && (lane.is(samples) || lane.is(waits));
  });
  for (const Lane* row = &own; side == Side::own && row != nullptr && row->is(zones);
       row = file.lane(row->below))
    lanes.push_back(row);
  return lanes;
}

Sums sums_inside(const Chapters& chapters, ItemId place, Side side) {
  const Item item = chapters.file().item_at(place).value_or(Item());
  return sums_of(chapters, lanes_inside(chapters.file(), {item, place}, side),
                 {item.start, item.end()});
}

struct Difference {
  std::string_view name;
  NamedSum here;
  NamedSum typical;

  [[nodiscard]] Nanos more() const { return here.self - typical.self; }
};

// Those that come to a fiftieth of the event's time, the largest gain first.
std::vector<Difference> differences_of(EventKind kind, Sums& here, Sums& typical, Nanos length) {
  std::map<std::string_view, Difference> by_name;
  const auto gather = [&](Sums& sums, NamedSum Difference::*side) {
    for (const auto& [name, sum] : sums[kind]) {
      // Each step has a name of its own.
      NamedSum& all =
          by_name[is_called(name, training_step) ? training_step : std::string_view(name)].*side;
      const Nanos before = all.self;
      if (sum.longest >= all.longest) all = sum;
      all.self = before + sum.self;
    }
  };
  gather(here, &Difference::here);
  gather(typical, &Difference::typical);
  std::vector<Difference> rows;
  for (auto& [name, row] : by_name) {
    row.name = name;
    if (std::abs(row.more()) > length / 50) rows.push_back(row);
  }
  std::ranges::stable_sort(rows, std::greater(), &Difference::more);
  return rows;
}

void describe_difference(render::Fields& row, const Difference& each) {
  const NamedSum& linked = each.here.count > 0 ? each.here : each.typical;
  row.name("", "name", each.name)
      .time("", "here", each.here.self)
      .time("", "typical", each.typical.self)
      .time("", "more", each.more())
      .leads_to(linked.lead(std::max<Nanos>(each.more(), 0)));
}

}  // namespace

std::string contrast_json(const Asking& ask) {
  const Found event = ask.event();
  const Chapters& chapters = ask.trace.chapters();
  Records records(ask.file);
  const Lengths lengths =
      chapters.lengths_of(ask.file.lane(event.place.lane)->kind(), records.name(event.item.label));
  if (lengths.count() < 2) return "[]\n";
  const Instance typical = lengths.typical();
  const Nanos length = event.item.duration;
  return render::json_page(0, [&](render::Page& page) {
    if (typical.place == event.place)
      return page.note("Others are compared with this typical one.");
    page.item(1,
              fmt::format("It took {}, and a typical one {}.", format_duration(length),
                          format_duration(typical.duration)),
              "", {.event = std::pair(typical.place.lane, typical.place.ordinal)});
    for (const Side side : {Side::own, Side::other_threads}) {
      Sums here = sums_inside(chapters, event.place, side);
      Sums usual = sums_inside(chapters, typical.place, side);
      for (const auto& [kind, plain_title] : summed_kinds) {
        std::string title =
            title_of(kind == EventKind::zones ? "Self time of zones" : plain_title, here[kind]);
        if (side == Side::other_threads) title += " on other threads";
        page.list("", title, differences_of(kind, here, usual, std::max(length, typical.duration)),
                  describe_difference);
      }
    }
  });
}

}  // namespace skein::view
