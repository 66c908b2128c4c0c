#include "questions/shared/spread.hpp"

#include <algorithm>

namespace skein::questions {

void SpreadBuilder::add(Nanos value, int64_t& spare_values, uint64_t count) {
  count_ += count;
  sum_ += static_cast<long double>(value) * static_cast<long double>(count);
  max_ = std::max(max_, value);
  if (value >= 0) return others_.add_many(value, count, spare_values);
  negatives_ += count;
  below_zero_.add_many(-value, count, spare_values);
}

Spread SpreadBuilder::spread() {
  if (count_ == 0) return {};
  return {count_,
          static_cast<double>(sum_ / static_cast<long double>(count_)),
          percentile(50),
          percentile(95),
          percentile(99),
          max_,
          below_zero_.is_exact() && others_.is_exact()};
}

Nanos SpreadBuilder::percentile(uint64_t percent) {
  const uint64_t rank = Distribution::rank_of(percent, count_);
  return std::min(max_, rank > negatives_ ? others_.at_rank(rank - negatives_)
                                          : -below_zero_.at_rank(negatives_ - rank + 1));
}

}  // namespace skein::questions
