// Files as people have them: compressed, re-encoded, piped and misnamed.
#include <gmock/gmock.h>

#include "base/error.hpp"
#include "formats/judges.hpp"
#include "support/scratch.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

class Inputs : public ::testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("zstd");
    Sketch sketch = random_sketch(2);
    sketch.zone(50'000'000, 50'000'001, "größe \U0001F9F6");
    sketch.save(scratch / "skein");
  }

  std::string exported(const std::string& format) {
    if (format != "skein") convert(scratch / "skein", scratch / format, format);
    return scratch / format;
  }

  // The output of a shell's command, which reads the file.
  static std::string filtered(const std::string& path, const std::string& command) {
    const Outcome outcome = run({"sh", "-c", "{ " + command + "; } <\"$0\"", path});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }

  Scratch scratch;
};

TEST_F(Inputs, AnyFormatMayBeCompressedOrPiped) {
  for (const std::string format : {"skein", "chrome", "perfetto", "rocpd", "folded"}) {
    const std::string path = exported(format);
    const Rows clean = briefly(load_trace(path));
    for (const char* command :
         {"gzip", "zstd -c", "gzip | gzip", "dd bs=99 count=1 status=none | gzip; gzip"})
      EXPECT_TRUE(briefly(load_text(filtered(path, command))) == clean) << format << " " << command;
    EXPECT_EQ(filtered(path, "cat | '" + skein_path() + "' report --json -"),
              run({skein_path(), "report", "--json", path}).out);
  }
}

TEST_F(Inputs, TextMayBeSavedByWindows) {
  for (const std::string format : {"chrome", "folded"}) {
    const std::string path = exported(format);
    const Trace clean = load_trace(path);
    for (const char* command :
         {R"(printf '\357\273\277'; cat)", R"(sed 's/$/\r/' | iconv -f UTF-8 -t UTF-16)",
          R"(printf '\376\377'; iconv -f UTF-8 -t UTF-16BE)", "iconv -f UTF-8 -t UTF-32",
          "iconv -f UTF-8 -t UTF-16 | gzip"}) {
      const Trace trace = load_text(filtered(path, command));
      EXPECT_TRUE(briefly(trace) == briefly(clean)) << format << " " << command;
      EXPECT_EQ(trace.finding_lines(), clean.finding_lines());
    }
  }
}

TEST_F(Inputs, WideTextWithoutAMarkOrWithAFlawIsRefused) {
  const auto refusal_of = [&](const char* command) {
    write_file(scratch / "wide", filtered(exported("chrome"), command));
    return run({skein_path(), "report", scratch / "wide"}).err;
  };
  EXPECT_THAT(refusal_of("iconv -f UTF-8 -t UTF-16LE"), testing::HasSubstr("byte order mark"));
  EXPECT_THAT(refusal_of(R"(printf '\377\376[\0\0\334'; iconv -f UTF-8 -t UTF-16LE)"),
              testing::HasSubstr("not valid UTF-16LE at byte 4"));
}

TEST_F(Inputs, WideTextThatEndsInsideACharacterIsCutShort) {
  const Trace trace = load_text(filtered(exported("chrome"), "iconv -f UTF-8 -t UTF-16; printf x"));
  EXPECT_EQ(trace.count_of("cut_short"), 1);
}

TEST_F(Inputs, ThereMayBeMoreThanAProcessCanHaveOpen) {
  Words command = {
      "prlimit", "--nofile=64", skein_path(), "sql", "--csv", "-q", "select count(*) from zones"};
  for (int i = 1; i <= 200; ++i) {
    const std::string path = scratch / std::to_string(i);
    write_file(path + ".json",
               R"([{"ph":"X","name":"a","ts":1,"dur":1,"tid":1,"pid":)" + std::to_string(i) + "}]");
    if (i % 2 == 0) convert(path + ".json", path + ".skein");
    command.push_back(path + (i % 2 == 0 ? ".skein" : ".json"));
  }
  const Outcome counted = run(command);
  EXPECT_THAT(counted.out, testing::HasSubstr("\n200")) << counted.err;
  command.erase(command.begin() + 4, command.begin() + 7);
  command[3] = "report";
  const Outcome reported = run(command);
  EXPECT_THAT(reported.out, testing::HasSubstr("200 zones")) << reported.err;
}

TEST_F(Inputs, ManyGiveTheFindingsThatFewDo) {
  write_file(scratch / "secret.json",
             R"([{"ph":"i","name":"GET /?access_token=abc123","ts":1,"pid":9,"tid":1}])");
  write_file(scratch / "cut.gz",
             filtered(in_source("tests/compat/release-1/whole.skein"), "head -c -9 | gzip"));
  Words command = {skein_path(), "report", "--json", scratch / "cut.gz", scratch / "secret.json"};
  for (int i = 1; i <= 4; ++i) {
    command.push_back(scratch / std::to_string(i));
    write_file(command.back(),
               R"([{"ph":"i","name":"a","ts":1,"tid":1,"pid":)" + std::to_string(i) + "}]");
    EXPECT_THAT(run(command).out, testing::AllOf(testing::HasSubstr("secrets_masked"),
                                                 testing::HasSubstr("\"incomplete\"")));
  }
}

TEST_F(Inputs, ACompressedFileThatIsCutGivesItsStart) {
  const std::string zipped = filtered(exported("chrome"), "gzip");
  const Trace trace = load_text(zipped.substr(0, zipped.size() / 2));
  EXPECT_THAT(trace.zones, ::testing::Not(IsEmpty()));
  EXPECT_THAT(trace.finding_lines(), ::testing::Contains(HasSubstr("compressed file breaks off")));
}

TEST_F(Inputs, ABombIsRefused) {
  const std::string bomb = filtered("/dev/zero", "head -c 10M | zstd -c");
  std::string bombs;
  for (int i = 0; i < 1000; ++i) bombs += bomb;
  EXPECT_THAT([&] { load_text(bombs); },
              ThrowsMessage<Error>(HasSubstr("decompresses to more than 256 MiB")));
}

TEST_F(Inputs, AnUnknownFormatIsNamed) {
  EXPECT_THAT([] { load_text("PK\3\4...."); }, ThrowsMessage<Error>(HasSubstr("a zip archive")));
  EXPECT_THAT([] { load_text("Dear reader,\nthis is page 1\nof a letter.\n"); },
              ThrowsMessage<Error>(HasSubstr("begins 'Dear reader")));
}

}  // namespace
}  // namespace skein::test
