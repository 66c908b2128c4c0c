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

class LaneFile {
 public:
  explicit LaneFile(std::shared_ptr<index::Part> part);

  [[nodiscard]] std::string trace_json() const { return record(contents_.trace); }
  // Empty if it was not made with the lanes.
  [[nodiscard]] std::string report_json() const {
    return contents_.report == 0 ? "" : record(contents_.report);
  }
  [[nodiscard]] Findings findings() const;
  [[nodiscard]] bool is_recording() const { return contents_.is_recording != 0; }
  [[nodiscard]] std::vector<FlameWeight> flame_weights() const;

  [[nodiscard]] const std::vector<Lane>& lanes() const { return lanes_; }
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
  // Their texts are in the arena.
  Site site(Offset offset, Arena& arena) const;
  Details details(Offset offset, Arena& arena) const;

  [[nodiscard]] std::vector<ArrowRecord> arrows_of(EventId id, size_t most) const;
  [[nodiscard]] std::optional<Statistics> statistics_of(Role role, std::string_view name) const;

 private:
  [[nodiscard]] std::string record(Offset offset) const { return record_at(*part_, offset); }
  void walk(const Summary& summary, uint64_t ordinal, TimeRange window, const Opens& opens,
            const Visit& visit) const;

  std::shared_ptr<index::Part> part_;
  Contents contents_;
  std::vector<Lane> lanes_;
  std::unordered_map<LaneId, size_t> lane_numbers_;
};

constexpr TimeRange all_time = {std::numeric_limits<Nanos>::min(),
                                std::numeric_limits<Nanos>::max()};

// What `derive(name)` gives for each site, remembered in bounded memory.
template <class Result>
class BySite {
 public:
  BySite(const LaneFile& file, std::function<Result(std::string_view name)> derive)
      : file_(file), derive_(std::move(derive)) {}

  Result operator()(Offset site) {
    Slot& slot = slots_[site * 0x9e3779b97f4a7c15 >> (64 - slot_bits)];
    if (slot.site != site) [[unlikely]]
      slot = {site, look_up(site)};
    return slot.result;
  }

 private:
  static constexpr int slot_bits = 12;
  static constexpr size_t most_known = 200'000;

  struct Slot {
    Offset site = 0;
    Result result{};
  };

  Result look_up(Offset site) {
    if (const auto known = known_.find(site); known != known_.end()) return known->second;
    if (known_.size() >= most_known) known_.clear();
    arena_.clear();
    return known_[site] = derive_(file_.site(site, arena_).name);
  }

  const LaneFile& file_;
  std::function<Result(std::string_view name)> derive_;
  std::vector<Slot> slots_ = std::vector<Slot>(size_t{1} << slot_bits);
  std::unordered_map<Offset, Result> known_;
  Arena arena_;
};

}  // namespace skein::view
