// How long the events of one name are, in bounded memory.
#pragma once

#include <bit>

#include "view/lanes/lane_file.hpp"

namespace skein::view {

struct Instance {
  Nanos start = 0;
  Nanos duration = 0;
  ItemId place;

  auto operator<=>(const Instance&) const = default;
};

class Lengths {
 public:
  static constexpr size_t listed = 100;

  // Each is a thirty-second of an octave wide.
  struct Bucket {
    uint64_t count = 0;
    Instance example;
  };

  void add(const Instance& instance) {
    const size_t number = bucket_of(instance.duration);
    if (number - first_bucket_ >= buckets_.size()) [[unlikely]]
      make_room_for(number);
    Bucket& bucket = buckets_[number - first_bucket_];
    // A late example is more like the rest than one from start-up.
    if (std::has_single_bit(++bucket.count)) bucket.example = instance;
    ++count_;
    if (instance.duration > least_long_ || instance.duration < most_short_ ||
        instance.start <= most_early_) [[unlikely]]
      list(instance);
  }

  // After the last.
  void finish();

  [[nodiscard]] uint64_t count() const { return count_; }
  // From the shortest to the longest, with empty ones between.
  [[nodiscard]] const std::vector<Bucket>& buckets() const { return buckets_; }
  // One that is within 3% of the median. There must be one.
  [[nodiscard]] Instance typical() const;

  std::vector<Instance> longest;
  std::vector<Instance> shortest;
  std::vector<Instance> earliest;

  static auto members(auto& self) {
    return std::tie(self.count_, self.buckets_, self.longest, self.shortest, self.earliest);
  }

 private:
  static size_t bucket_of(Nanos duration) {
    const auto length = static_cast<uint64_t>(duration);
    const int shift = 58 - std::countl_zero(length | 63);
    return size_t{32} * shift + (length >> shift);
  }

  void make_room_for(size_t bucket);
  void list(const Instance& instance);

  uint64_t count_ = 0;
  std::vector<Bucket> buckets_;
  size_t first_bucket_ = 0;
  // What an instance must beat to be listed.
  Nanos least_long_ = -1;
  Nanos most_short_ = all_time.end;
  Nanos most_early_ = all_time.end;
};

}  // namespace skein::view
