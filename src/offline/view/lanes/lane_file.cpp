#include "view/lanes/lane_file.hpp"

#include <array>

#include "model/row_codec.hpp"
#include "view/lanes/page_codec.hpp"

namespace skein::view {

LaneFile::LaneFile(std::shared_ptr<index::Part> part)
    : part_(std::move(part)),
      contents_(part_->plain_at<Contents>(part_->size() - sizeof(Contents))),
      lanes_(array_at<Lane>(*part_, contents_.lanes)),
      arrows_(array_at<ArrowRun>(*part_, contents_.arrows)) {
  for (size_t i = 0; i < lanes_.size(); ++i) lane_numbers_[lanes_[i].id] = i;
}

Findings LaneFile::findings() const {
  const std::string bytes = record(contents_.findings);
  Findings findings;
  Arena unused;
  for (RowReader rows(bytes); rows.bytes_left() > 0;) findings.add(rows.event<Finding>(unused));
  return findings;
}

std::vector<FlameWeight> weights_in(uint64_t bits) {
  std::vector<FlameWeight> weights;
  for (; bits != 0; bits &= bits - 1)
    weights.push_back(static_cast<FlameWeight>(std::countr_zero(bits)));
  return weights;
}

const Lane* LaneFile::lane(LaneId id) const {
  const auto known = lane_numbers_.find(id);
  return known == lane_numbers_.end() ? nullptr : &lanes_[known->second];
}

void LaneFile::walk(const Lane& lane, TimeRange window, const Opens& opens,
                    const Visit& visit) const {
  walk(lane.root, 0, window, opens, visit);
}

void LaneFile::walk(const Summary& summary, uint64_t ordinal, TimeRange window, const Opens& opens,
                    const Visit& visit) const {
  if (summary.count == 0 || summary.start > window.end || summary.end < window.start) return;
  if (opens && !opens(summary)) return;
  if (summary.height == 0) {
    std::array<char, page_items * sizeof(Item) + packed_slack> bytes;
    part_->read(summary.offset, std::span(bytes).first(summary.size + packed_slack));
    std::array<Item, page_items> items;
    decode_page({bytes.data(), summary.size}, std::span(items).first(summary.count));
    visit(std::span(items).first(summary.count), ordinal);
    return;
  }
  for (const Summary& child : children_of(summary)) {
    walk(child, ordinal, window, opens, visit);
    ordinal += child.count;
  }
}

std::optional<Item> LaneFile::item_at(ItemId place) const {
  const Lane* row = lane(place.lane);
  if (row == nullptr) return std::nullopt;
  std::optional<Item> found;
  uint64_t passed = 0;
  const auto holds_it = [&](const Summary& summary) {
    if (found) return false;
    if (place.ordinal - passed < summary.count) return true;
    passed += summary.count;
    return false;
  };
  walk(*row, all_time, holds_it,
       [&](std::span<const Item> page, uint64_t first) { found = page[place.ordinal - first]; });
  return found;
}

std::optional<Found> LaneFile::item_until(const Lane& lane, Nanos time) const {
  if (lane.root.count == 0 || lane.root.start > time) return std::nullopt;
  Summary node = lane.root;
  uint64_t first = 0;
  while (node.height > 0) {
    uint64_t ordinal = first;
    for (const Summary& child : children_of(node)) {
      if (child.start <= time) std::tie(node, first) = std::tie(child, ordinal);
      ordinal += child.count;
    }
  }
  std::optional<Found> found;
  walk(node, first, all_time, {}, [&](std::span<const Item> page, uint64_t ordinal) {
    for (const Item& item : page) {
      if (item.start <= time) found = {item, {lane.id, ordinal}};
      ++ordinal;
    }
  });
  return found;
}

std::vector<Summary> LaneFile::children_of(const Summary& node) const {
  std::vector<Summary> children(node.size / sizeof(Summary));
  part_->read(node.offset, {reinterpret_cast<char*>(children.data()), node.size});
  return children;
}

std::vector<ArrowRecord> LaneFile::arrows_of(EventId id, size_t most) const {
  std::vector<ArrowRecord> records;
  for (const ArrowRun& run : arrows_) {
    const auto at = [&](uint64_t number) {
      return part_->plain_at<ArrowRecord>(run.offset + number * sizeof(ArrowRecord));
    };
    uint64_t first = 0;
    for (uint64_t last = run.count; first < last;) {
      const uint64_t middle = first + (last - first) / 2;
      at(middle).id < id ? first = middle + 1 : last = middle;
    }
    for (const uint64_t last = first + std::min(most, run.count - first); first < last; ++first) {
      const ArrowRecord record = at(first);
      if (record.id != id) break;
      records.push_back(record);
    }
  }
  std::ranges::stable_sort(records, {}, &ArrowRecord::kind);
  records.resize(std::min(records.size(), most));
  return records;
}

std::optional<Statistics> LaneFile::statistics_of(EventKind role, std::string_view name) const {
  const std::string bytes = record(contents_.statistics);
  for (ByteReader in(bytes); !in.at_end();) {
    const bool has_role = in.sized() == name_of(role);
    const bool has_name = in.sized() == name;
    const auto figures = ByteReader(in.sized()).plain<Statistics>();
    if (has_role && has_name) return figures;
  }
  return std::nullopt;
}

}  // namespace skein::view
