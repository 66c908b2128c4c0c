#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/bytes.hpp"
#include "collector/symbols/generated/code_list.hpp"
#include "collector/symbols/generated/listed_names.hpp"
#include "collector/symbols/generated/news.hpp"
#include "runtimes/support.hpp"

namespace skein::test {
namespace {

using namespace testing;
using symbols::CodeList;

Sampled generating(const Words& steps) {
  Sampled sampled(Words{program_path("jit_program")} + steps);
  remove_perf_map(sampled.recorded.outcome);
  return sampled;
}

void expect_name(const Sampled& sampled, const std::string& work, const std::string& pattern) {
  sampled.expect_callers(work, work + " < " + pattern + " < .*main < .*_start");
}

constexpr const char* no_name = "\\(generated code\\)";

TEST(PerfMap, NamesCodeThatTakesThePlaceOfOtherCode) {
  REQUIRE_SAMPLING();
  const Sampled sampled = generating({"map=old", "first", "rest", "map=new", "second"});
  expect_name(sampled, "first_work", "old");
  expect_name(sampled, "second_work", "new");
}

TEST(PerfMap, MayBeWrittenAnew) {
  REQUIRE_SAMPLING();
  const Sampled sampled = generating({"map=old", "first", "rest", "new-map=longer", "second"});
  expect_name(sampled, "first_work", "old");
  expect_name(sampled, "second_work", "longer");
}

TEST(PerfMap, MayComeAtTheEndAndHoldAnyBytes) {
  REQUIRE_SAMPLING();
  expect_name(generating({"first", "rest", "map=late\x1b[2J\xff"}), "first_work",
              R"(late\\x1[bB]\[2J\\x[fF]{2})");
}

TEST(PerfMap, IsFoundInAContainerThatHasEnded) {
  REQUIRE_SAMPLING();
  const Words container = {"unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount"};
  REQUIRE_TOOL(run(container + Words{"true"}).status == 0, "permission to make namespaces");
  const Sampled sampled(
      container + Words{program_path("jit_program"), "own-tmp", "first", "rest", "map=inside"});
  EXPECT_EQ(sampled.recorded.outcome.out, "1\n");
  expect_name(sampled, "first_work", "inside");
}

TEST(PerfMap, IsIgnoredIfItIsOlderThanTheProcessOrALink) {
  REQUIRE_SAMPLING();
  expect_name(generating({"map=stale", "age-map", "first"}), "first_work", no_name);
  const Scratch scratch;
  expect_name(generating({"link-map=" + scratch / "other", "map=linked", "first"}), "first_work",
              no_name);
}

TEST(PerfMap, IsIgnoredIfItIsAnotherUsers) {
  REQUIRE_SAMPLING();
  REQUIRE_TOOL(geteuid() == 0, "root, to give a file away");
  expect_name(generating({"map=planted", "give-map-away", "first"}), "first_work", no_name);
}

TEST(PerfMap, IsAskedForFromAJvmWithoutTables) {
  REQUIRE_SAMPLING();
  const Scratch scratch;
  write_file(scratch / "libjvm.so", read_file(program_path("jit_program")));
  const std::string load = "load=" + scratch / "libjvm.so";
  const Sampled plain = generating({load, "first", "rest"});
  plain.expect_callers("first_work", R"(first_work < \(generated code\) < \(callers unknown\))");
  EXPECT_THAT(plain.recorded.trace.finding_lines(),
              Contains(AllOf(StartsWith("no_code_map"), HasSubstr("-XX:+PreserveFramePointer"))));

  const Sampled told = generating({"-XX:+PreserveFramePointer", load, "first", "rest", "map=late"});
  expect_name(told, "first_work", "late");
  EXPECT_EQ(told.recorded.trace.count_of("no_code_map"), 0);
}

TEST(Jitdump, NamesEarlierSamplesWhenItIsFlushed) {
  REQUIRE_SAMPLING();
  const Scratch scratch;
  const Sampled sampled =
      generating({"open-dump=" + scratch.path(), "dump=replaced", "dump=running", "first", "rest",
                  "dump=later", "flush-dump", "second"});
  expect_name(sampled, "first_work", "running");
  expect_name(sampled, "second_work", "later");
}

class GrowingList {
 public:
  explicit GrowingList(CodeList::Format format) : list_(format) {}

  // What is new after these bytes.
  Words add(std::string_view bytes) {
    file_.write(bytes);
    Words entries;
    EXPECT_TRUE(list_.read_on(file_, UINT64_MAX, [&](const symbols::ListedCode& code) {
      entries.push_back(fmt::format("{:x}+{:x} {} {} {:x}", code.start, code.size,
                                    code.name.substr(0, 8), code.time, code.moved_from));
    }));
    return entries;
  }

 private:
  File file_ = File::temporary();
  CodeList list_;
};

TEST(PerfMap, TakesOnlyWholeAndSoundLines) {
  GrowingList list(CodeList::Format::perf_map);
  EXPECT_THAT(list.add("10 8 a b\n\nzz 1 c\n10\n0x20 0x4 ha"), ElementsAre("10+8 a b 0 0"));
  EXPECT_THAT(list.add("lf\n30 1 " + std::string(200'000, 'x') + " 1 1 y\n40 2 next\n"),
              ElementsAre("20+4 half 0 0", "30+1 xxxxxxxx 0 0", "40+2 next 0 0"));
}

std::string dump_record(uint32_t kind, std::array<uint64_t, 5> words, const std::string& rest) {
  const std::array<uint32_t, 4> head = {kind, static_cast<uint32_t>(56 + rest.size()), 7, 0};
  return std::string(bytes_of(head)).append(bytes_of(words)) + rest;
}

TEST(Jitdump, TakesRecordsOfAnySizeUntilOneIsDamaged) {
  GrowingList list(CodeList::Format::jitdump);
  const std::array<uint32_t, 10> header = {0x4a695444, 1, 40};
  const std::string large = dump_record(0, {0, 0, 0x10, 8}, "large" + std::string(200'000, '\0'));
  EXPECT_THAT(list.add(std::string(bytes_of(header)) + large.substr(0, 58)), IsEmpty());
  EXPECT_THAT(list.add(large.substr(58) + dump_record(99, {}, "unknown") +
                       dump_record(1, {0, 0, 0x10, 0x20, 8}, "")),
              ElementsAre("10+8 large 7 0", "20+8  7 10"));
  EXPECT_THAT(list.add(std::string(16, '\0') + large), IsEmpty());
}

TEST(PerfMap, KeepsOnlyItsLatestEntries) {
  const symbols::OtherProcess self(getpid());
  symbols::ListedNames names(self);
  std::string lines;
  constexpr uint64_t count = 40'000;
  for (uint64_t i = 1; i <= count; ++i) lines += fmt::format("{:x} 10 {:x<1000}\n", i * 16, i);
  write_file(fmt::format("/tmp/perf-{}.map", getpid()), lines);
  for (Nanos second = 1; second < 50; ++second) names.at(0, second * 1'000'000'000);
  remove_perf_map({.out = std::to_string(getpid())});

  names.at(16, 0);
  EXPECT_THAT(symbols::take_code_news().names, IsEmpty());
  names.at(count * 16, 0);
  const symbols::CodeNews news = symbols::take_code_news();
  ASSERT_EQ(news.names.size(), 1);
  EXPECT_THAT(news.names[0].place.function, StartsWith("40000x"));
}

TEST(PerfMap, SplitsTheNamesOfV8) {
  const auto split = [](std::string_view name) {
    const symbols::SourcePlace place = symbols::place_in_listed_name(name);
    return fmt::format("{}|{}|{}", place.function, place.file, place.line);
  };
  EXPECT_EQ(split("JS:*get size /my src/a.js:3:14"), "get size|/my src/a.js|3");
  EXPECT_EQ(split("LazyCompile:~run file:///a.mjs:7"), "run|/a.mjs|7");
  EXPECT_EQ(split("JS:^ node:fs:1:1"), "(anonymous node:fs:1)|node:fs|1");
  EXPECT_EQ(split("RegExp:a b:1"), "RegExp:a b:1||0");
}

}  // namespace
}  // namespace skein::test
