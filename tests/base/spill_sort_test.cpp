#include "base/spill_sort.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace skein {
namespace {

TEST(SpillSort, AgreesWithAStableSortWhateverTheBudget) {
  for (const size_t budget : {100, 5000, 1 << 20}) {
    std::mt19937 random(budget);
    SpillSort sort(budget);
    std::vector<std::pair<int64_t, std::string>> expected;
    for (int i = 0; i < 3000; ++i) {
      const size_t padding = i % 500 == 0 ? 20'000 : random() % 9;
      expected.emplace_back(static_cast<int64_t>(random() % 200) - 100,
                            std::to_string(i) + std::string(padding, '.'));
      sort.add(expected.back().first, expected.back().second);
    }
    std::stable_sort(expected.begin(), expected.end(),
                     [](auto& a, auto& b) { return a.first < b.first; });

    decltype(expected) sorted;
    sort.drain([&](int64_t key, std::string_view record) { sorted.emplace_back(key, record); });
    EXPECT_TRUE(sorted == expected) << budget;
    EXPECT_EQ(sort.size(), 0);
  }
}

}  // namespace
}  // namespace skein
