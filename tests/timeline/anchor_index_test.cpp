#include "timeline/anchor_index.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

namespace skein::timeline {
namespace {

TEST(AnchorIndex, FindsWhatWasWantedInAnyOrderThroughATinyCache) {
  std::mt19937 random(1);
  AnchorIndex index(2);
  std::set<EventId> wanted;
  for (int i = 0; i < 3000; ++i) index.want(*wanted.insert(1 + random() % 10'000).first);
  index.seal();

  std::vector<EventId> ids(10'001);
  std::iota(ids.begin(), ids.end(), 0);
  std::shuffle(ids.begin() + 5000, ids.end(), random);
  for (const EventId id : ids) index.offer(id, {AnchorKind::zone, 1, static_cast<Nanos>(3 * id)});
  std::shuffle(ids.begin(), ids.end(), random);
  for (const EventId id : ids) ASSERT_EQ(index.find(id).start, wanted.contains(id) ? 3 * id : 0);
}

}  // namespace
}  // namespace skein::timeline
