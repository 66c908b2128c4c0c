#include "memory/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

// The sanitizer has a say in what a failed malloc does.
const Words lenient = {"env", "ASAN_OPTIONS=allocator_may_return_null=1"};

TEST(NewHeader, RecordsEveryFormAndFailsAsTheStandardSays) {
  const Profile profile({program_path("pool_program"), "fail"}, {"--stacks"}, lenient);
  EXPECT_EQ(profile.outcome.status, 0) << profile.outcome.err;
  EXPECT_EQ(profile.outcome.out, "");
  const questions::MemoryUse use = profile.use_of("use_every_form");
  EXPECT_EQ(std::tie(use.blocks, use.allocated, use.leaked), std::tuple(12, 2047, 0));
}

TEST(Pools, MistakesAreFindingsAndTheFiguresGoOn) {
  const Profile profile({program_path("pool_program")}, {"--stacks"});
  EXPECT_THAT(profile.findings(), ElementsAre(Pair("double_free", 1), Pair("unknown_free", 1)));
  EXPECT_THAT(profile.report.findings.at(0).detail,
              AllOf(HasSubstr("0x1000 of the pool 'textures'"), HasSubstr("load_textures")));
  EXPECT_EQ(text_of(profile.use_of("load_textures")),
            "blocks 2, allocated 4300, peak 4300, leaked 300 in 1, temporary 0");
  const Outcome report =
      run({skein_path(), "report", "--strict", profile.path, "--section", "memory"});
  EXPECT_EQ(report.status, 1);
  EXPECT_THAT(
      report.out,
      ContainsRegex("300 B in 1 block \\(textures\\)\n +load_textures +pool_program.cpp:[0-9]+\n"));
}

TEST(Pools, WithoutStacksTheyAreToldByZone) {
  const Profile profile({program_path("pool_program")}, {});
  EXPECT_THAT(profile.report.memory.stacks, IsEmpty());
  EXPECT_THAT(profile.folded({"--weight", "leaked"}), Contains(Pair("textures;load", 300)));
}

}  // namespace
}  // namespace skein::test
