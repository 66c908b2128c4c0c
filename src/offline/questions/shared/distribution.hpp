// Percentiles of durations in bounded memory.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <tuple>
#include <vector>

#include "model/entities.hpp"

namespace skein::questions {

// Keeps every value at first, and then a histogram whose buckets are 1/64 of their value wide, so
// that a percentile is within 0.8%.
class Distribution {
 public:
  static constexpr size_t max_exact = 10'000;

  // `spare_values` is how many more values all distributions together may keep.
  void add(Nanos value, int64_t& spare_values) {
    const size_t index = bucket_of(value) - first_bucket_;
    if (index < buckets_.size()) [[likely]] {
      ++buckets_[index];
    } else {
      add_slowly(value, spare_values);
    }
  }

  // At least one.
  void add_many(Nanos value, uint64_t count, int64_t& spare_values);

  [[nodiscard]] bool is_exact() const { return buckets_.empty(); }
  // By nearest rank: the smallest value that this share of all does not exceed. Needs a value.
  Nanos percentile(uint64_t percent);
  static uint64_t rank_of(uint64_t percent, uint64_t count) {
    return std::max<uint64_t>((count * percent + 99) / 100, 1);
  }
  // The smallest value has the rank 1.
  Nanos at_rank(uint64_t rank);

  static auto members(auto& self) {
    return std::tie(self.values_, self.buckets_, self.first_bucket_);
  }

 private:
  static constexpr int precision_bits = 6;

  static size_t bucket_of(Nanos value) {
    const auto magnitude = static_cast<uint64_t>(value);
    // The low bits are set so that the count of zeros needs no branch, which short zones would
    // defeat.
    const int shift =
        63 - precision_bits - std::countl_zero(magnitude | ((2 << precision_bits) - 1));
    return (uint64_t{1} << precision_bits) * shift + (magnitude >> shift);
  }
  static Nanos middle_of(size_t bucket);

  void add_slowly(Nanos value, int64_t& spare_values);
  void count_in_bucket(Nanos value);

  std::vector<Nanos> values_;
  std::vector<uint64_t> buckets_;
  size_t first_bucket_ = 0;
};

}  // namespace skein::questions
