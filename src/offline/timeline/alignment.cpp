#include "timeline/alignment.hpp"

#include "model/vocabulary.hpp"
#include "timeline/collectives.hpp"

namespace skein::timeline {
namespace {

// Over more of them, the clocks' drift would show.
constexpr size_t max_of_a_name = 256;
constexpr size_t max_names = 64;

class Gatherer {
 public:
  void add(const Parcel& parcel) {
    for_each_collective(parcel, [&](const CollectiveZone& call) {
      // Of two groups that exchange data, neither waits for its own ranks.
      if (is_rendezvous(call.name) && call.group.find(" and ") == std::string_view::npos)
        add(call.series(), {call.zone.start, call.zone.end()});
    });
    for (const GpuOp& op : parcel.gpu_ops) {
      const std::string_view name = collective_of_kernel(op.name);
      if (name.empty() || !is_rendezvous(name)) continue;
      if (const std::string series = series_of(op); !series.empty())
        add(series, {op.start, op.end()});
    }
  }

  Rendezvous finish() && {
    for (auto& [name, ranges] : found_) keep_first(ranges);
    return std::move(found_);
  }

 private:
  static void keep_first(std::vector<TimeRange>& ranges) {
    std::ranges::sort(ranges, {}, &TimeRange::start);
    ranges.resize(std::min(ranges.size(), max_of_a_name));
  }

  void add(std::string_view name, TimeRange range) {
    if (found_.size() >= max_names && !found_.contains(name)) return;
    std::vector<TimeRange>& ranges = found_[std::string(name)];
    ranges.push_back(range);
    if (ranges.size() > 4 * max_of_a_name) keep_first(ranges);
  }

  Rendezvous found_;
};

}  // namespace

Rendezvous rendezvous_in(Feed& feed) {
  Gatherer gatherer;
  feed.read(Feed::Detail::all, [&](Parcel& parcel, double /*done*/) { gatherer.add(parcel); });
  return std::move(gatherer).finish();
}

std::optional<Fit> fit_clocks(const Rendezvous& reference, const Rendezvous& other, Nanos guess) {
  Nanos lowest = INT64_MIN;
  Nanos highest = INT64_MAX;
  std::vector<Nanos> by_ends;
  for (const auto& [name, ours] : reference) {
    const auto theirs = other.find(name);
    if (theirs == other.end() || theirs->second.size() != ours.size()) continue;
    for (size_t i = 0; i < ours.size(); ++i) {
      lowest = std::max(lowest, ours[i].start - theirs->second[i].end);
      highest = std::min(highest, ours[i].end - theirs->second[i].start);
      by_ends.push_back(ours[i].end - theirs->second[i].end);
    }
  }
  if (by_ends.empty() || lowest > highest) return std::nullopt;

  // Ranks tend to leave together.
  std::ranges::sort(by_ends);
  const Nanos offset = guess >= lowest && guess <= highest
                           ? guess
                           : std::clamp(by_ends[by_ends.size() / 2], lowest, highest);
  return Fit{offset, std::max(offset - lowest, highest - offset)};
}

}  // namespace skein::timeline
