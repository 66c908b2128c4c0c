#include "formats/import/nesting.hpp"

#include "model/open_zones.hpp"
#include "model/vocabulary.hpp"

namespace skein {
namespace {

using Head = TimedEvents::Head;
using Kind = TimedEvents::Kind;

// As for a recording.
constexpr size_t max_depth = 16384;
// To put one zone in its place.
constexpr size_t max_moved = 1000;

// By how much an edge of one zone may be off against the other. Many tracers round a start and a
// duration to microseconds each on its own. PyTorch's operators and GPU calls always nest in truth,
// but it maps their clocks apart.
Nanos rounding_between(const Site& a, const Site& b) {
  const auto always_nests = [](const Site& site) {
    return role_of(site) == Role::operation || is_api_call(role_of(site));
  };
  return always_nests(a) && always_nests(b) ? 10'000 : 1000;
}

// PyTorch begins and ends an annotation inside calls of its own, which thus overlap it by design.
bool may_straddle(const Site& site) {
  return role_of(site) == Role::function || site.name.starts_with("profiler::");
}

class Nester {
 public:
  Nester(Parcel& parcel, Edges edges) : parcel_(parcel), edges_(edges) {}

  void add(Nanos time, const Head& head, RowReader row) {
    if (head.kind == Kind::zone) return add_zone(time, head, row);
    Parcel::with_kind(parcel_, static_cast<size_t>(head.kind), [&](auto& table) {
      if constexpr (requires { table[0].fields(table[0]), table[0].thread; })
        add_to(table, head, row);
    });
  }

  [[nodiscard]] bool is_full() const {
    return zone_count_ >= Parcel::max_zones || parcel_.is_full();
  }
  // Open zones that fill a parcel by themselves must not be restated for each handful of events.
  [[nodiscard]] size_t restated() const { return restated_; }

  // Ends the parcel's runs. Zones that are not over before `now` continue.
  void close_runs(Nanos now) {
    for (const Key thread : active_) {
      Lane& lane = lanes_[thread];
      while (!lane.path.empty() && lane.zones[lane.path.back()].end() < now) lane.path.pop_back();
      for (const size_t index : lane.path) lane.zones[index].continues = true;
      if (!lane.zones.empty())
        parcel_.runs.push_back({thread, static_cast<uint32_t>(lane.zones.size())});
      parcel_.zones.insert(parcel_.zones.end(), lane.zones.begin(), lane.zones.end());
      lane = {.open = std::move(lane.open)};
      lane.open.take_from(
          parcel_, std::span(parcel_.zones).subspan(std::exchange(closed_, parcel_.zones.size())));
      if (lane.open.size() == 0) lanes_.erase(thread);
    }
    active_.clear();
    site_indices_.clear();
    zone_count_ = closed_ = restated_ = 0;
  }

  // Brings the zones that still continue into the parcel, until it is full. False if there are
  // none.
  bool take_up_open_zones() {
    for (auto lane = lanes_.begin(); lane != lanes_.end() && !is_full(); ++lane)
      activate(lane->first);
    return !active_.empty();
  }

  void add_findings() const {
    Findings findings;
    findings.add(
        "misnested", misnested_,
        "Slices partly overlap others on their thread, as PyTorch's annotations and Python "
        "frames do. They keep their times, and count as async zones.");
    findings.add(
        "too_deep", too_deep_,
        "Slices lie over 16,384 deep. They count as async zones, and their time as the self "
        "time of the deepest zone.");
    findings.add("rounded_times", rounded_,
                 "Slices stick out of their parent, or into their neighbour, by microseconds. That "
                 "is taken for rounding, and an edge was moved by as much.");
    parcel_.findings.insert(parcel_.findings.end(), findings.all().begin(), findings.all().end());
  }

 private:
  struct Lane {
    OpenZones open;            // from earlier parcels
    std::vector<Zone> zones;   // of this parcel
    std::vector<size_t> path;  // the last of these and its ancestors
    bool is_active = false;
  };

  Lane& activate(Key thread) {
    Lane& lane = lanes_[thread];
    if (std::exchange(lane.is_active, true)) return lane;
    active_.push_back(thread);
    for (size_t depth = 0; depth < lane.open.size(); ++depth) {
      lane.zones.push_back(lane.open.restated(depth, parcel_));
      lane.path.push_back(depth);
    }
    zone_count_ += lane.zones.size();
    restated_ += lane.zones.size();
    return lane;
  }

  template <class Event>
  void add_to(std::vector<Event>& table, const Head& head, RowReader row) {
    // A cut by name looks for the enclosing zones in the same parcel.
    if (head.row != 0) activate(head.row);
    row.keep_rest_in(parcel_.arena);
    table.push_back(row.event<Event>(parcel_.arena));
  }

  void add_zone(Nanos start, const Head& head, RowReader row) {
    Zone zone = {.id = head.id, .start = start, .duration = head.duration};
    zone.unfinished = row.small() != 0;
    zone.site = site_index(row.text());
    Args args;
    if (row.bytes_left() > 1) row.keep_rest_in(parcel_.arena);
    get_field(row, parcel_.arena, args);

    Lane& lane = activate(head.row);
    const auto is_over = [&](const Zone& open) {
      if (head.depth == TimedEvents::unknown_depth) return open.end() <= start;
      return open.depth >= head.depth || open.end() < start;
    };
    while (!lane.path.empty() && is_over(lane.zones[lane.path.back()])) lane.path.pop_back();
    zone.args = parcel_.add_zone_args(args);
    if (edges_ == Edges::rounded && !lane.path.empty() &&
        lane.zones[lane.path.back()].end() < zone.end()) {
      if (adopt_early_child(lane, zone)) return;
      undo_rounding(lane, zone);
    }
    if (!make_room(lane, zone, head.row)) return add_as_async(zone, head.row, misnested_);
    if (lane.path.size() >= max_depth) return add_as_async(zone, head.row, too_deep_);
    zone.depth = static_cast<uint32_t>(lane.path.size());
    lane.path.push_back(lane.zones.size());
    lane.zones.push_back(zone);
    ++zone_count_;
  }

  // For a new zone that begins just after open ones and outlasts them. It is their parent, and is
  // put in before them.
  bool adopt_early_child(Lane& lane, Zone zone) {
    const size_t depth = depth_that_holds(lane, zone);
    const size_t place = lane.path[depth];
    const Zone child = lane.zones[place];
    const auto [own_site, its_site] = std::tie(parcel_.sites[zone.site], parcel_.sites[child.site]);
    const Nanos lead = zone.start - child.start;
    if (lead >= std::min(child.end() - zone.start, zone.end() - child.end()) ||
        lead > rounding_between(own_site, its_site) || may_straddle(own_site) ||
        may_straddle(its_site) || child.began_earlier || lane.zones.size() - place > max_moved ||
        lane.path.size() + max_moved > max_depth)
      return false;
    std::tie(zone.start, zone.depth) = std::tie(child.start, child.depth);
    zone.duration += lead;
    for (Zone& inner : std::span(lane.zones).subspan(place)) ++inner.depth;
    for (size_t& index : std::span(lane.path).subspan(depth)) ++index;
    lane.zones.insert(lane.zones.begin() + static_cast<std::ptrdiff_t>(place), zone);
    lane.path.insert(lane.path.begin() + static_cast<std::ptrdiff_t>(depth), place);
    ++zone_count_;
    ++rounded_;
    return true;
  }

  // How many of the open zones last as long as the new one.
  static size_t depth_that_holds(const Lane& lane, const Zone& zone) {
    size_t depth = lane.path.size();
    while (depth > 0 && lane.zones[lane.path[depth - 1]].end() < zone.end()) --depth;
    return depth;
  }

  // For a new zone that begins inside the innermost open one and outlasts it.
  void undo_rounding(Lane& lane, Zone& zone) {
    if (zone.unfinished || may_straddle(parcel_.sites[zone.site])) return;
    while (!lane.path.empty()) {
      Zone& open = lane.zones[lane.path.back()];
      const Nanos overhang = zone.end() - open.end();
      const Nanos overlap = open.end() - zone.start;
      if (overhang <= 0 ||
          std::min(overhang, overlap) >
              rounding_between(parcel_.sites[zone.site], parcel_.sites[open.site]) ||
          open.unfinished || may_straddle(parcel_.sites[open.site]))
        return;
      ++rounded_;
      if (overhang <= overlap) {
        zone.duration = overlap;
        return;
      }
      open.duration -= overlap;
      lane.path.pop_back();
    }
  }

  // An operator keeps its place in the tree, since the GPU work that it launches is told by it.
  [[nodiscard]] bool must_stay(const Zone& open, const Zone& zone) const {
    const Site& site = parcel_.sites[open.site];
    return role_of(site) == Role::operation && !may_straddle(site) &&
           role_of(parcel_.sites[zone.site]) != Role::operation;
  }

  // Of zones that partly overlap, the shorter give way: a step of a training loop begins inside
  // the profiler's own functions, and is what the user wants to see. False if that is the new one.
  bool make_room(Lane& lane, const Zone& zone, Key thread) {
    const size_t depth = depth_that_holds(lane, zone);
    if (depth == lane.path.size()) return true;
    const Zone& outermost = lane.zones[lane.path[depth]];
    if (zone.unfinished || outermost.began_earlier || outermost.duration >= zone.duration ||
        lane.zones.size() - lane.path[depth] > max_moved || must_stay(outermost, zone))
      return false;
    for (; lane.path.size() > depth; lane.path.pop_back()) {
      const auto place = lane.zones.begin() + static_cast<std::ptrdiff_t>(lane.path.back());
      add_as_async(*place, thread, misnested_);
      std::for_each(place + 1, lane.zones.end(), [](Zone& inner) { --inner.depth; });
      lane.zones.erase(place);
    }
    return true;
  }

  void add_as_async(const Zone& zone, Key thread, uint64_t& count) {
    parcel_.async_zones.push_back({zone.id, thread, parcel_.sites[zone.site], zone.start,
                                   zone.duration, zone.unfinished, parcel_.args_of(zone)});
    ++count;
  }

  uint32_t site_index(std::string_view encoded) {
    if (const auto known = site_indices_.find(encoded); known != site_indices_.end())
      return known->second;
    const std::string_view kept = parcel_.keep(encoded);
    parcel_.sites.push_back(RowReader(kept).event<Site>(parcel_.arena));
    return site_indices_[kept] = static_cast<uint32_t>(parcel_.sites.size() - 1);
  }

  Parcel& parcel_;
  Edges edges_;
  std::unordered_map<Key, Lane> lanes_;
  std::vector<Key> active_;  // the threads that have a run in this parcel
  std::unordered_map<std::string_view, uint32_t> site_indices_;
  size_t zone_count_ = 0;
  size_t restated_ = 0;
  size_t closed_ = 0;  // zones that have been moved to the parcel
  uint64_t misnested_ = 0;
  uint64_t too_deep_ = 0;
  uint64_t rounded_ = 0;
};

// What lies on one row at the time that the walk has reached.
class FlowRow {
 public:
  void enter(FlowTarget target, Nanos start, Nanos duration, bool is_mark, Flows& flows) {
    for (const FlowPoint& point : std::exchange(waiting_, {})) flows.add(point, target);
    // Of what starts in one nanosecond, a zone is more likely meant than a mark.
    if (is_mark && !open_.empty() && open_.back().range.start == start) return;
    leave_before(start);
    if (open_.size() == max_depth) open_.pop_back();
    open_.push_back({target, {start, start + duration}});
  }

  void bind(const FlowPoint& point, FlowBinding binding, Flows& flows) {
    if (binding == FlowBinding::next && waiting_.size() < max_depth)
      return waiting_.push_back(point);
    leave_before(point.time);
    flows.add(point, open_.empty() ? FlowTarget() : open_.back().target);
  }

  void finish(Flows& flows) const {
    for (const FlowPoint& point : waiting_) flows.add(point, {});
  }

 private:
  struct Open {
    FlowTarget target;
    TimeRange range;
  };

  void leave_before(Nanos time) {
    while (!open_.empty() && open_.back().range.end < time) open_.pop_back();
  }

  std::vector<Open> open_;
  std::vector<FlowPoint> waiting_;
};

}  // namespace

uint64_t nest(TimedEvents& events, const HostTimes& times, Edges edges, Parcel& parcel,
              const std::function<void(double)>& flush) {
  Nester nester(parcel, edges);
  uint64_t count = 0;
  uint64_t flushed = 0;
  uint64_t left_out = 0;
  events.read([&](Nanos time, const Head& head, RowReader row) {
    if (times.trusts({time, time + (head.kind == Kind::zone ? head.duration : 0)})) {
      nester.add(time, head, row);
    } else if (head.kind != Kind::flow_point && head.kind != Kind::flow_target) {
      ++left_out;
    }
    ++count;
    if (count % 16 != 0 || !nester.is_full() || count - flushed < nester.restated()) return;
    nester.close_runs(time);
    flushed = count;
    flush(static_cast<double>(count) / static_cast<double>(events.size()));
  });
  do {
    nester.close_runs(time_limit);
    flush(1);
  } while (nester.take_up_open_zones());
  nester.add_findings();
  flush(1);
  return left_out;
}

void bind_flow_points(TimedEvents& events, Flows& flows) {
  std::unordered_map<Key, FlowRow> rows;
  events.read([&](Nanos time, const Head& head, RowReader row) {
    if (head.kind == Kind::flow_point) {
      const FlowPoint point = {head.id, time, static_cast<FlowRole>(row.small())};
      rows[head.row].bind(point, static_cast<FlowBinding>(row.small()), flows);
    } else if (head.kind == Kind::zone || head.kind == Kind::mark ||
               head.kind == Kind::flow_target) {
      const FlowTarget target = {head.id, head.kind == Kind::flow_target && row.small() != 0};
      rows[head.row].enter(target, time, head.duration, head.kind == Kind::mark, flows);
    }
  });
  for (const auto& [key, row] : rows) row.finish(flows);
}

}  // namespace skein
