// Which of a fixed set of places are taken. Lock-free, so a taker may die at any moment.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <optional>

namespace skein::live {

template <uint32_t Capacity>
class Pool {
 public:
  // The lowest free place, so that a quiet program keeps reusing the same few pages. `limit` is a
  // multiple of 64.
  std::optional<uint32_t> take(uint32_t limit = Capacity) {
    for (uint32_t word = 0; word < limit / 64; ++word) {
      uint64_t bits = taken_[word].load(std::memory_order_relaxed);
      while (~bits != 0) {
        const int bit = std::countr_one(bits);
        if (taken_[word].compare_exchange_weak(bits, bits | uint64_t{1} << bit,
                                               std::memory_order_acquire)) {
          return word * 64 + bit;
        }
      }
    }
    return std::nullopt;
  }

  void give_back(uint32_t place) {
    taken_[place / 64].fetch_and(~(uint64_t{1} << place % 64), std::memory_order_release);
  }

  void for_each_taken(auto&& visit) const {
    for (uint32_t word = 0; word < taken_.size(); ++word) {
      for (uint64_t bits = taken_[word].load(std::memory_order_acquire); bits != 0;
           bits &= bits - 1) {
        visit(word * 64 + std::countr_zero(bits));
      }
    }
  }

 private:
  std::array<std::atomic<uint64_t>, Capacity / 64> taken_;
};

}  // namespace skein::live
