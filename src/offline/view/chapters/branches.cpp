#include "view/chapters/branches.hpp"

#include <map>

#include "model/sums.hpp"
#include "view/chapters/numbering.hpp"
#include "view/lanes/records.hpp"

namespace skein::view {
namespace {

// Adds the branches of one root to a list.
class Grower {
 public:
  Grower(const LaneFile& file, const Lane& lane, const Piece& piece, std::vector<Branch>& all)
      : file_(file),
        lane_(lane),
        piece_(piece),
        all_(all),
        root_(static_cast<uint32_t>(all.size())) {
    all.push_back({lane.id});
  }

  void add_zones() {
    std::vector<Placed> parents = {{all_time.start, root_}};
    std::vector<Placed> placed;
    for (const Lane* lane = &lane_; lane != nullptr && !parents.empty();
         lane = file_.lane(lane->below)) {
      size_t parent = 0;
      file_.each(*lane, piece_.time, [&](const Item& zone, ItemId /*place*/) {
        if (time_in(piece_.time, zone) == 0) return;
        while (parent + 1 < parents.size() && parents[parent + 1].start <= zone.start) ++parent;
        const uint32_t branch = child(parents[parent].branch, zone.label);
        add_to(all_[branch].weight,
               std::max<Nanos>(self_time_in(piece_.time, file_, *lane, zone), 0));
        if (lane->below != 0) placed.push_back({zone.start, branch});
      });
      parents.swap(placed);
      placed.clear();
    }
  }

  void add_operations() {
    Records records(file_);
    std::map<uint64_t, std::vector<Launched>> by_track;
    piece_.each(file_, lane_, [&](const Item& op, ItemId /*place*/) {
      records.forget();
      const Details details = records.details(op.details);
      const Nanos start = details.launch_start;
      by_track[details.launch_track].push_back(
          {{start, start + details.launch_duration},
           op.label,
           time_in(piece_.time, op),
           details.launch_track != 0 ? root_ : child(root_, label_of_launch(details.launch_id))});
    });
    for (auto& [track, ops] : by_track) {
      std::ranges::stable_sort(ops, {}, [](const Launched& op) { return op.launch.start; });
      for (const Lane& lane : file_.lanes()) {
        if (lane.track == track && lane.is(EventKind::zones)) follow_launches(lane, ops);
      }
      for (const Launched& op : ops) {
        const uint32_t branch = child(op.branch, op.label);
        add_to(all_[branch].weight, op.time);
      }
    }
  }

 private:
  struct Placed {
    Nanos start;
    uint32_t branch;
  };

  struct Launched {
    TimeRange launch;
    Offset label;
    Nanos time;
    uint32_t branch;  // of the zones around the launch that have been met
  };

  uint32_t child(uint32_t parent, Offset label) {
    const uint32_t branch = root_ + 1 + numbers_(label, parent);
    if (branch == all_.size()) all_.push_back({0, label, parent});
    return branch;
  }

  // Of one that is no nested zone.
  [[nodiscard]] Offset label_of_launch(EventId launch) const {
    if (launch == 0) return Branch::no_launch;
    for (const ArrowRecord& record : file_.arrows_of(launch, 1)) {
      if (record.kind != ArrowRecord::Kind::is_at) continue;
      if (const std::optional<Item> item = file_.item_at(record.place)) return item->label;
    }
    return Branch::no_launch;
  }

  // Takes each launch one zone deeper, if that lane has one around it.
  void follow_launches(const Lane& lane, std::span<Launched> ops) {
    const auto follow = [&](const Item& zone, ItemId /*place*/) {
      for (; !ops.empty() && ops[0].launch.end <= zone.end(); ops = ops.subspan(1)) {
        if (ops[0].launch.start >= zone.start) ops[0].branch = child(ops[0].branch, zone.label);
      }
    };
    file_.each(
        lane, {ops.front().launch.start, ops.back().launch.start}, follow,
        [&](const Summary& zones) { return !ops.empty() && zones.end >= ops[0].launch.end; });
  }

  const LaneFile& file_;
  const Lane& lane_;
  const Piece& piece_;
  std::vector<Branch>& all_;
  uint32_t root_;
  Numbering numbers_;
};

}  // namespace

void add_branches(const LaneFile& file, const Lane& lane, const Piece& piece,
                  std::vector<Branch>& all) {
  if (!piece.time.touches({lane.root.start, lane.root.end})) return;
  if (lane.is(EventKind::operations)) Grower(file, lane, piece, all).add_operations();
  if (lane.is(EventKind::zones) && lane.above == 0) Grower(file, lane, piece, all).add_zones();
}

std::vector<Branch> largest_branches(const std::vector<Branch>& all, size_t most) {
  if (all.size() <= most) return all;
  std::vector<Nanos> totals(all.size());
  for (size_t i = all.size(); i-- > 0;) {
    add_to(totals[i], all[i].weight);
    if (all[i].lane == 0) add_to(totals[all[i].parent], totals[i]);
  }
  std::vector<Nanos> sorted = totals;
  std::ranges::nth_element(sorted, sorted.begin() + static_cast<ptrdiff_t>(most), std::greater());

  std::vector<Branch> kept;
  std::vector<size_t> places(all.size());  // of each, or of the one that has its weight
  std::map<size_t, size_t> rests;          // by parent
  for (size_t i = 0; i < all.size(); ++i) {
    const size_t parent = all[i].lane == 0 ? places[all[i].parent] : 0;
    if (all[i].lane != 0 || totals[i] > sorted[most]) {
      places[i] = kept.size();
      kept.push_back({all[i].lane, all[i].label, parent});
    } else if (kept[parent].label == Branch::many_small) {
      places[i] = parent;
    } else {
      places[i] = rests.try_emplace(parent, kept.size()).first->second;
      if (places[i] == kept.size()) kept.push_back({0, Branch::many_small, parent});
    }
    add_to(kept[places[i]].weight, all[i].weight);
  }
  return kept;
}

}  // namespace skein::view
