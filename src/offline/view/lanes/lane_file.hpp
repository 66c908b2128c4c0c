// Reads a file of lanes, from any number of threads. It is not mapped, so that a search through all
// of it leaves the process as small as it was.
#pragma once

#include <functional>
#include <unordered_map>

#include "base/arena.hpp"
#include "formats/options.hpp"
#include "index/part.hpp"
#include "model/findings.hpp"
#include "model/time_range.hpp"
#include "view/lanes/layout.hpp"

namespace skein::view {

inline std::string record_at(index::Part& part, Offset offset) {
  return part.read(offset + sizeof(uint32_t), part.plain_at<uint32_t>(offset));
}

template <class Plain>
std::vector<Plain> array_at(index::Part& part, Offset offset) {
  std::vector<Plain> all(part.plain_at<uint32_t>(offset) / sizeof(Plain));
  part.read(offset + sizeof(uint32_t),
            {reinterpret_cast<char*>(all.data()), all.size() * sizeof(Plain)});
  return all;
}

// Of Contents::weights.
std::vector<FlameWeight> weights_in(uint64_t bits);

using Lanes = std::vector<const Lane*>;

// An item, and what it is known by.
struct Found {
  Item item;
  ItemId place;
};

class LaneFile {
 public:
  explicit LaneFile(std::shared_ptr<index::Part> part);

  [[nodiscard]] std::string trace_json() const { return record(contents_.trace); }
  // These two are empty if they were not made with the lanes.
  [[nodiscard]] std::string report_json() const { return record(contents_.report); }
  [[nodiscard]] std::string image_of_requests() const { return record(contents_.requests); }
  [[nodiscard]] Findings findings() const;
  [[nodiscard]] bool is_recording() const { return contents_.is_recording != 0; }
  [[nodiscard]] bool is_timeless() const { return contents_.is_timeless != 0; }
  [[nodiscard]] Nanos origin() const { return contents_.origin; }
  [[nodiscard]] std::vector<FlameWeight> flame_weights() const {
    return weights_in(contents_.weights);
  }
  [[nodiscard]] std::vector<Waking> wakings() const {
    return array_at<Waking>(*part_, contents_.wakings);
  }

  [[nodiscard]] const std::vector<Lane>& lanes() const { return lanes_; }
  [[nodiscard]] Lanes lanes_that(auto&& is_wanted) const {
    Lanes chosen;
    for (const Lane& each : lanes_) {
      if (is_wanted(each)) chosen.push_back(&each);
    }
    return chosen;
  }
  [[nodiscard]] Lanes lanes_of(EventKind kind) const {
    return lanes_that([&](const Lane& each) { return each.is(kind); });
  }
  // Null if there is none.
  [[nodiscard]] const Lane* lane(LaneId id) const;

  // Goes through the pages that touch the window, in order. What `opens` refuses is passed over.
  using Opens = std::function<bool(const Summary& summary)>;
  using Visit = std::function<void(std::span<const Item> page, uint64_t first_ordinal)>;
  void walk(const Lane& lane, TimeRange window, const Opens& opens, const Visit& visit) const;

  // The same with visit(item, place) for each item that touches the window.
  void each(const Lane& lane, TimeRange window, auto&& visit, const Opens& opens = {}) const {
    walk(lane, window, opens, [&](std::span<const Item> page, uint64_t ordinal) {
      for (const Item& item : page) {
        if (item.start <= window.end && item.end() >= window.start)
          visit(item, ItemId{lane.id, ordinal});
        ++ordinal;
      }
    });
  }

  [[nodiscard]] std::optional<Item> item_at(ItemId place) const;
  // The last that starts no later than that.
  [[nodiscard]] std::optional<Found> item_until(const Lane& lane, Nanos time) const;

  [[nodiscard]] bool has_arrows() const { return !arrows_.empty(); }
  [[nodiscard]] std::vector<ArrowRecord> arrows_of(EventId id, size_t most) const;
  [[nodiscard]] std::optional<Statistics> statistics_of(EventKind role,
                                                        std::string_view name) const;

 private:
  friend class Records;

  [[nodiscard]] std::string record(Offset offset) const {
    return offset == 0 ? "" : record_at(*part_, offset);
  }
  [[nodiscard]] std::vector<Summary> children_of(const Summary& node) const;
  void walk(const Summary& summary, uint64_t ordinal, TimeRange window, const Opens& opens,
            const Visit& visit) const;

  std::shared_ptr<index::Part> part_;
  Contents contents_;
  std::vector<Lane> lanes_;
  std::vector<ArrowRun> arrows_;
  std::unordered_map<LaneId, size_t> lane_numbers_;
};

constexpr TimeRange all_time = {std::numeric_limits<Nanos>::min(),
                                std::numeric_limits<Nanos>::max()};

// The time of an item that lies in the window.
inline Nanos time_in(TimeRange window, const Item& item) {
  return std::min(item.end(), window.end) - std::max(item.start, window.start);
}

}  // namespace skein::view
