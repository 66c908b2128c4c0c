#include <filesystem>

#include "memory/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

class RealProgram : public TestWithParam<Words> {};

// A histogram of sizes has the exact totals that heaptrack's summary rounds.
std::pair<double, double> blocks_and_bytes_by_heaptrack(const Words& command) {
  const Scratch scratch;
  // It would open its window afterwards.
  run(Words{"env", "PYTHONHASHSEED=0", "QT_QPA_PLATFORM=none", "heaptrack", "-o",
            scratch / "data"} +
      command);
  run({"heaptrack_print", "-f", scratch / "data.zst", "-H", scratch / "sizes"});
  std::istringstream lines(read_file(scratch / "sizes"));
  std::pair<double, double> sums;
  for (double size = 0, count = 0; lines >> size >> count;)
    sums = {sums.first + count, sums.second + size * count};
  return sums;
}

TEST_P(RealProgram, RunsUnchangedAndAgreesWithHeaptrack) {
  const Words& command = GetParam();
  REQUIRE_TOOL(run({"which", command[0]}).status == 0 && on_path("heaptrack"),
               command[0] + " and heaptrack");
  // The modules that wait for imports would add their own blocks to so short a run of Python.
  const Profile profile(command, {"--heap", "--without", "pytorch,transformers,vllm,sglang"},
                        {"env", "PYTHONHASHSEED=0"});
  EXPECT_EQ(profile.outcome.status, 0);
  EXPECT_EQ(profile.outcome.out, run(command).out);
  // A sanitizer has its own strdup, which allocates without calling malloc.
  if (is_sanitized()) return;
  EXPECT_THAT(profile.findings(),
              Each(testing::Key(Not(AnyOf("unknown_free", "double_free", "missed_free")))));

  const questions::MemoryUse& use = profile.report.memory.pools.at(0).use;
  const auto [blocks, bytes] = blocks_and_bytes_by_heaptrack(command);
  // heaptrack does not see Python's arenas.
  const questions::MemoryUse arenas =
      profile.use_of("(small objects; PYTHONMALLOC=malloc tells their lines)");
  EXPECT_NEAR((use.blocks - arenas.blocks) / blocks, 1, 0.02);
  EXPECT_NEAR(static_cast<double>(use.allocated - arenas.allocated) / bytes, 1, 0.02);
  const Counts folded = profile.folded({"--weight", "allocated"});
  EXPECT_LT(weight_with(folded, "(callers unknown)"), use.allocated / 100);
}

INSTANTIATE_TEST_SUITE_P(
    Heap, RealProgram,
    Values(Words{"/usr/bin/python3", "-c",
                 "import json; print(len(json.dumps([list(range(i)) for i in range(900)])))"},
           Words{"sqlite3", ":memory:",
                 "create table t as select value, hex(zeroblob(value % 99)) text from "
                 "generate_series(1, 50000); create index i on t(text); select count(*) from t"},
           Words{"ffmpeg", "-nostdin", "-v", "error", "-filter_threads", "1", "-f", "lavfi", "-i",
                 "testsrc=duration=20", "-threads", "1", "-c:v", "mpeg4", "-f", "md5", "-"}),
    [](const auto& each) { return std::filesystem::path(each.param[0]).filename().string(); });

}  // namespace
}  // namespace skein::test
