#include <filesystem>

#include "memory/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

uint32_t line_with(std::string_view text) {
  const std::string source = read_file(in_source("tests/memory/heap_program.cpp"));
  return static_cast<uint32_t>(1 + std::ranges::count(source.substr(0, source.find(text)), '\n'));
}

void expect_source_places(const Profile& profile) {
  const std::vector<questions::FrameRow> frames = profile.stack_with("leak");
  ASSERT_GE(frames.size(), 3);
  EXPECT_EQ(frames[0].frame.function, "inlined_leak()");
  EXPECT_THAT(frames[0].frame.file, EndsWith("tests/memory/heap_program.cpp"));
  EXPECT_EQ(frames[0].frame.line, line_with("the tests look for this line"));
  EXPECT_NE(frames[0].frame.inlined_into, 0);
  EXPECT_EQ(frames[1].frame.line, line_with("++i) inlined_leak();"));
  EXPECT_EQ(frames[1].frame.inlined_into, 0);
  EXPECT_EQ(frames[2].frame.function, "(anonymous namespace)::killed(char**)");
}

class Symbols : public Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(run({"objcopy", "--strip-all", original, stripped}).status, 0);
  }

  void split_off(const std::filesystem::path& debug_file) const {
    std::filesystem::create_directories(debug_file.parent_path());
    ASSERT_EQ(
        run({"objcopy", "--only-keep-debug", "--compress-debug-sections", original, debug_file})
            .status,
        0);
  }

  Scratch scratch;
  std::string original = program_path("heap_program");
  std::string stripped = scratch / "stripped";
};

TEST_F(Symbols, AreInTheTraceAndSurviveACopyAndAMerge) {
  std::filesystem::copy_file(original, scratch / "copy");
  Profile profile({scratch / "copy", "killed"}, {"--heap"});
  const Profile second({scratch / "copy", "killed"}, {"--heap"});
  std::filesystem::remove(scratch / "copy");
  run({skein_path(), "export", profile.path, second.path, "-o", scratch / "twice.skein"});
  profile.report = report_of(scratch / "twice.skein");
  expect_source_places(profile);
  EXPECT_EQ(profile.use_of("inlined_leak()").leaked, 200'000);
}

TEST_F(Symbols, ComeFromADebugFileByBuildId) {
  const std::string notes = run({"readelf", "-n", original}).out;
  const size_t start = notes.find("Build ID: ") + 10;
  const std::string id = notes.substr(start, notes.find('\n', start) - start);
  split_off(scratch / ("debug/.build-id/" + id.substr(0, 2) + "/" + id.substr(2) + ".debug"));
  expect_source_places(
      Profile({stripped, "killed"}, {"--heap", "--debug-folder", scratch / "debug"}));
}

TEST_F(Symbols, ComeFromADebugFileThatTheProgramNames) {
  split_off(scratch / "program.debug");
  run({"objcopy", "--add-gnu-debuglink=" + scratch / "program.debug", stripped});
  expect_source_places(Profile({stripped, "killed"}, {"--heap"}));
}

TEST_F(Symbols, OfTheCLibraryHaveLinesOnlyWithADebugFolder) {
  const auto line_of_start = [&](const Words& options) {
    for (const questions::FrameRow& row :
         Profile({original, "killed"}, options).stack_with("leak")) {
      if (row.frame.function == "__libc_start_call_main") return int64_t{row.frame.line};
    }
    return int64_t{-1};
  };
  const int64_t plain = line_of_start({"--heap"});
  // That function is not exported, so its name is from the debug file.
  REQUIRE_TOOL(plain != -1, "libc6-dbg");
  EXPECT_EQ(plain, 0);
  EXPECT_GT(line_of_start({"--heap", "--debug-folder", scratch.path()}), 0);
}

TEST_F(Symbols, AreNotTakenFromAnotherBuild) {
  std::filesystem::copy_file(program_path("busy_program"), scratch / "program.debug");
  run({"objcopy", "--add-gnu-debuglink=" + scratch / "program.debug", stripped});
  const Profile profile({stripped, "killed"}, {"--heap"});

  // Without a symbol, a function is named by its start.
  const std::string symbols = run({"nm", original}).out;
  const size_t line = symbols.rfind('\n', symbols.find(" leak\n")) + 1;
  const std::string start = symbols.substr(line, 16);
  EXPECT_EQ(profile.use_of("stripped+0x" + start.substr(start.find_first_not_of('0'))).leaked,
            100'000);
}

}  // namespace
}  // namespace skein::test
