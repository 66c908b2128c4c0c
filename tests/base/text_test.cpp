#include "base/text.hpp"

#include <gmock/gmock.h>
#include <simdjson.h>

#include <random>

#include "support/process.hpp"

namespace skein::test {
namespace {

using namespace std::string_literals;

std::string random_bytes(std::mt19937& random) {
  // Mostly what UTF-8 and quoting turn on.
  const std::string alphabet =
      "a '\"\\$`\n\x01\x7f\x80\x9f\xa0\xbf\xc0\xc2\xe0\xe2\xed\xf0\xf4\xf5\xff";
  std::string bytes(random() % 7, '\0');
  for (char& byte : bytes) byte = alphabet[random() % alphabet.size()];
  return bytes;
}

TEST(Text, AnyBytesMakeStrictJsonAndValidTextIsUnchanged) {
  std::mt19937 random(1);
  simdjson::dom::parser parser;
  for (int i = 0; i < 20'000; ++i) {
    const std::string bytes = random_bytes(random);
    std::string json;
    append_json_string(json, bytes);
    std::string_view parsed;
    ASSERT_EQ(parser.parse(json).get(parsed), simdjson::SUCCESS) << json;
    ASSERT_EQ(parsed == bytes, simdjson::validate_utf8(bytes)) << json;
  }
}

TEST(Text, PrintableTextCannotSteerATerminal) {
  EXPECT_EQ(printable("größe \x1b[2J\n\0\xff\xc2\x9b"s), R"(größe \x1b[2J\n\x00\xff\xc2\x9b)");
}

TEST(Text, AShellReadsQuotedWordsBack) {
  std::mt19937 random(2);
  Words words = {"printf", "%s\\0"};
  std::string expected;
  for (int i = 0; i < 300; ++i) expected += words.emplace_back(random_bytes(random)) + '\0';
  EXPECT_EQ(run({"sh", "-c", shell_command(words)}).out, expected);
}

}  // namespace
}  // namespace skein::test
