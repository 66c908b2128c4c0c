// Mean and percentiles of durations that may be negative, as an overhead can be.
#pragma once

#include "questions/shared/distribution.hpp"

namespace skein::questions {

struct Spread {
  uint64_t count = 0;
  double mean = 0;
  Nanos p50 = 0;
  Nanos p95 = 0;
  Nanos p99 = 0;
  Nanos max = 0;
  bool exact = true;  // the percentiles
};

class SpreadBuilder {
 public:
  // See Distribution::add().
  void add(Nanos value, int64_t& spare_values, uint64_t count = 1);
  Spread spread();

 private:
  Nanos percentile(uint64_t percent);

  Distribution below_zero_;  // their magnitudes
  Distribution others_;
  uint64_t count_ = 0;
  uint64_t negatives_ = 0;
  long double sum_ = 0;
  Nanos max_ = INT64_MIN;
};

}  // namespace skein::questions
