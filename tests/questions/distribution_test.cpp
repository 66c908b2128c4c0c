#include "questions/shared/distribution.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace skein::questions {
namespace {

TEST(Distribution, IsExactForFewValuesAndWithinOnePercentForMany) {
  for (const size_t count : {1, 2, 100, 10'000, 10'001, 100'000}) {
    std::mt19937_64 random(count);
    Distribution distribution;
    int64_t spare = 1'000'000;
    std::vector<Nanos> values(count);
    for (Nanos& value : values)
      distribution.add(value = static_cast<Nanos>(random() >> (1 + random() % 63)), spare);
    std::sort(values.begin(), values.end());

    ASSERT_EQ(distribution.is_exact(), count <= 10'000);
    for (uint64_t percent = 1; percent <= 100; ++percent) {
      const Nanos truth = values[(count * percent + 99) / 100 - 1];
      ASSERT_LE(std::abs(distribution.percentile(percent) - truth),
                distribution.is_exact() ? 0 : truth / 100);
    }
  }
}

TEST(Distribution, GivesUpExactnessWhenMemoryIsShort) {
  Distribution distribution;
  int64_t spare = 500;
  for (Nanos value = 0; value < 1000; ++value) distribution.add(value, spare);
  EXPECT_FALSE(distribution.is_exact());
  EXPECT_EQ(spare, 500);
}

}  // namespace
}  // namespace skein::questions
