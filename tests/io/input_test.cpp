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
          "iconv -f UTF-8 -t UTF-16BE", "iconv -f UTF-8 -t UTF-16 | gzip"}) {
      const Trace trace = load_text(filtered(path, command));
      EXPECT_TRUE(briefly(trace) == briefly(clean)) << format << " " << command;
      EXPECT_EQ(trace.finding_lines(), clean.finding_lines());
    }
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
