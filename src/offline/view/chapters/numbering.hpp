// Numbers pairs of integers from zero, in the order in which they are met. It is asked once for
// each event of a trace, which a map with nodes is too slow for.
#pragma once

#include <cstdint>
#include <vector>

namespace skein::view {

class Numbering {
 public:
  // A new pair gets the number that size() had.
  uint32_t operator()(uint64_t first, uint32_t second = 0) {
    Slot& slot = slot_of(first, second);
    if (slot.number != none) [[likely]]
      return slot.number;
    slot = {first, second, size_};
    if (size_t{++size_} * 4 > slots_.size()) grow();
    return size_ - 1;
  }

  [[nodiscard]] uint32_t size() const { return size_; }

 private:
  static constexpr uint32_t none = UINT32_MAX;

  struct Slot {
    uint64_t first = 0;
    uint32_t second = 0;
    uint32_t number = none;
  };

  Slot& slot_of(uint64_t first, uint32_t second) {
    for (uint64_t place = (first * 31 + second * 0x10000b1) * 0x9e3779b97f4a7c15 >> 36;; ++place) {
      Slot& slot = slots_[place & (slots_.size() - 1)];
      if (slot.number == none || (slot.first == first && slot.second == second)) return slot;
    }
  }

  void grow() {
    std::vector<Slot> old(slots_.size() * 2);
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.number != none) slot_of(slot.first, slot.second) = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  uint32_t size_ = 0;
};

}  // namespace skein::view
