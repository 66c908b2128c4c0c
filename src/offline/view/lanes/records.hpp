// Reads what items refer to. Each of these is for one thread.
#pragma once

#include "model/row_codec.hpp"
#include "view/lanes/lane_file.hpp"

namespace skein::view {

// The texts that it gives last until forget().
class Records {
 public:
  explicit Records(const LaneFile& file) : reader_(*file.part_) {}

  Label label(Offset offset) { return RowReader(record(offset)).event<Label>(arena_); }
  std::string_view name(Offset offset) { return label(offset).site.name; }
  Details details(Offset offset) {
    return offset == 0 ? Details() : RowReader(record(offset)).event<Details>(arena_);
  }
  std::vector<StackFrame> stack(Offset offset) {
    std::vector<StackFrame> frames;
    for (RowReader rows(offset == 0 ? "" : record(offset)); rows.bytes_left() > 0;)
      frames.push_back(rows.event<StackFrame>(arena_));
    return frames;
  }
  // Of a sample, a wait or a launch.
  std::vector<StackFrame> stack_of(const Item& item) {
    const Offset own = label(item.label).stack;
    return stack(own != 0 ? own : details(item.details).stack);
  }

  void forget() { arena_.clear(); }

 private:
  std::string_view record(Offset offset) {
    const auto size = ByteReader(reader_.read(offset, sizeof(uint32_t))).plain<uint32_t>();
    return arena_.copy(reader_.read(offset + sizeof(uint32_t), size));
  }

  index::PartReader reader_;
  Arena arena_;
};

// What derive(label) gives for each label, remembered in bounded memory.
template <class Result>
class ByLabel {
 public:
  ByLabel(const LaneFile& file, std::function<Result(const Label& label)> derive)
      : records_(file), derive_(std::move(derive)) {}

  Result operator()(Offset label) {
    Slot& slot = slots_[label * 0x9e3779b97f4a7c15 >> (64 - slot_bits)];
    if (slot.label != label) [[unlikely]]
      slot = {label, look_up(label)};
    return slot.result;
  }

 private:
  static constexpr int slot_bits = 12;
  static constexpr size_t most_known = 200'000;

  struct Slot {
    Offset label = 0;
    Result result{};
  };

  Result look_up(Offset label) {
    if (const auto known = known_.find(label); known != known_.end()) return known->second;
    if (known_.size() >= most_known) known_.clear();
    records_.forget();
    return known_[label] = derive_(records_.label(label));
  }

  Records records_;
  std::function<Result(const Label& label)> derive_;
  std::vector<Slot> slots_ = std::vector<Slot>(size_t{1} << slot_bits);
  std::unordered_map<Offset, Result> known_;
};

// The name must outlast it.
inline ByLabel<bool> labels_named(const LaneFile& file, std::string_view name) {
  return {file, [name](const Label& label) { return label.site.name == name; }};
}

}  // namespace skein::view
