#include "questions/shared/distribution.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace skein::questions {

Nanos Distribution::percentile(uint64_t percent) {
  const uint64_t count =
      std::accumulate(buckets_.begin(), buckets_.end(), uint64_t{values_.size()});
  return at_rank(rank_of(percent, count));
}

Nanos Distribution::at_rank(uint64_t rank) {
  if (is_exact()) {
    const auto nth = values_.begin() + static_cast<std::ptrdiff_t>(rank - 1);
    std::nth_element(values_.begin(), nth, values_.end());
    return *nth;
  }
  size_t index = 0;
  for (; rank > buckets_[index]; ++index) rank -= buckets_[index];
  return middle_of(first_bucket_ + index);
}

Nanos Distribution::middle_of(size_t bucket) {
  const size_t shift = std::max<size_t>(bucket >> precision_bits, 1) - 1;
  const uint64_t low = (bucket - (shift << precision_bits)) << shift;
  return static_cast<Nanos>(low + (uint64_t{1} << shift) / 2);
}

void Distribution::add_slowly(Nanos value, int64_t& spare_values) {
  // So few values take less room than their histogram would.
  constexpr size_t always_exact = 64;
  if (is_exact() &&
      (values_.size() < always_exact || (values_.size() < max_exact && spare_values > 0))) {
    values_.push_back(value);
    --spare_values;
    return;
  }
  spare_values += static_cast<int64_t>(values_.size());
  for (const Nanos kept : std::exchange(values_, {})) count_in_bucket(kept);
  count_in_bucket(value);
}

void Distribution::add_many(Nanos value, uint64_t count, int64_t& spare_values) {
  do {
    add(value, spare_values);
  } while (--count > 0 && is_exact());
  if (count > 0) buckets_[bucket_of(value) - first_bucket_] += count;
}

void Distribution::count_in_bucket(Nanos value) {
  const size_t bucket = bucket_of(value);
  if (buckets_.empty()) first_bucket_ = bucket;
  if (bucket < first_bucket_) {
    buckets_.insert(buckets_.begin(), first_bucket_ - bucket, 0);
    first_bucket_ = bucket;
  }
  buckets_.resize(std::max(buckets_.size(), bucket - first_bucket_ + 1));
  ++buckets_[bucket - first_bucket_];
}

}  // namespace skein::questions
