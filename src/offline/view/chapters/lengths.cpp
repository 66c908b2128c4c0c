#include "view/chapters/lengths.hpp"

namespace skein::view {

void Lengths::make_room_for(size_t bucket) {
  if (buckets_.empty()) first_bucket_ = bucket;
  if (bucket < first_bucket_) {
    buckets_.insert(buckets_.begin(), first_bucket_ - bucket, {});
    first_bucket_ = bucket;
  }
  buckets_.resize(std::max(buckets_.size(), bucket - first_bucket_ + 1));
}

void Lengths::list(const Instance& instance) {
  if (instance.duration > least_long_) longest.push_back(instance);
  if (instance.duration < most_short_) shortest.push_back(instance);
  if (instance.start <= most_early_) earliest.push_back(instance);
  if (std::max({longest.size(), shortest.size(), earliest.size()}) >= 2 * listed) finish();
}

void Lengths::finish() {
  std::ranges::sort(longest, {},
                    [](const Instance& each) { return std::pair(-each.duration, each); });
  std::ranges::sort(shortest, {},
                    [](const Instance& each) { return std::pair(each.duration, each); });
  std::ranges::sort(earliest, {},
                    [](const Instance& each) { return std::pair(each.start, each.place); });
  if (count_ < listed) return;
  for (std::vector<Instance>* some : {&longest, &shortest, &earliest}) some->resize(listed);
  least_long_ = longest.back().duration;
  most_short_ = shortest.back().duration;
  most_early_ = earliest.back().start;
}

Instance Lengths::typical() const {
  uint64_t passed = 0;
  return std::ranges::find_if(
             buckets_,
             [&](const Bucket& bucket) { return (passed += bucket.count) >= (count_ + 1) / 2; })
      ->example;
}

}  // namespace skein::view
