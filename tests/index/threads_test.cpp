// The viewer and Arrow streams use one index from several threads.
#include <thread>

#include "index/support.hpp"

namespace skein::test {
namespace {

TEST(IndexThreads, ScansAtOnceAgreeWhileThePartIsBuiltOrMended) {
  const OwnCache cache;
  const Scratch scratch;
  long_sketch(5, 10'000).save(scratch / "t.skein");
  std::set<Rows> answers;
  for (const bool is_damaged : {false, true}) {
    if (is_damaged) flip_byte(cache.parts().at(0), 100);
    index::Index index({{scratch / "t.skein"}});
    std::array<Rows, 3> rows;
    {
      std::vector<std::jthread> threads;
      threads.reserve(rows.size());
      for (Rows& own : rows)
        threads.emplace_back([&] { own = scanned(index, *tables::find_table("zones")); });
    }
    answers.insert(rows.begin(), rows.end());
  }
  ASSERT_EQ(answers.size(), 1);
  EXPECT_GE(answers.begin()->size(), 10'000);
}

}  // namespace
}  // namespace skein::test
