// JSON as programs really write it.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "formats/judges.hpp"

namespace skein::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

std::string event(std::string_view name, size_t time, std::string_view args = "{}") {
  return fmt::format(R"({{"ph":"X","name":"{}","ts":{},"dur":1,"pid":1,"tid":1,"args":{}}})", name,
                     time, args);
}

// Enough of them for several pieces.
std::string many_events(size_t first, size_t count) {
  std::string text;
  for (size_t i = first; i < first + count; ++i)
    text += event("}, {", i, R"({"list":[{"a":1}, {"a":2}]})") + ",\n";
  return text;
}

TEST(Decimals, AreExactAndRounded) {
  EXPECT_EQ(parse_decimal("1712195495519689.047", 3), 1'712'195'495'519'689'047);
  EXPECT_EQ(parse_decimal("28.704000000000001", 3), 28'704);
  EXPECT_EQ(parse_decimal("28.7039999", 3), 28'704);
  EXPECT_EQ(parse_decimal("-1.5E+3", 3), -1'500'000);
  EXPECT_EQ(parse_decimal("6e-4", 3), 1);
  EXPECT_EQ(parse_decimal("1e-400", 3), 0);
  for (const char* text : {"", "-", "1e", "1x", "NaN", "1e30", "9223372036854775.808"})
    EXPECT_EQ(parse_decimal(text, 3), std::nullopt) << text;
}

TEST(Json, TakesEveryEnvelope) {
  const std::string a = event("a", 1);
  const std::string b = event("b", 2);
  for (const std::string& text :
       {"[" + a + "," + b + "]", "[{}," + a + "," + b + ",]", "[" + a + "\n" + b + "]",
        a + "\n" + b + "\n", "[" + a + "]\n[" + b + "]",
        R"({"x":{"traceEvents":3},"traceEvents":[)" + a + "," + b + R"(],"x":"]"})"}) {
    const Trace trace = load_text(text);
    EXPECT_THAT(briefly(trace), ElementsAre("zone 0 a 1000+1000", "zone 0 b 2000+1000")) << text;
    EXPECT_THAT(trace.finding_lines(), IsEmpty()) << text;
  }
}

TEST(Json, CountsTheLinesAroundIt) {
  const Trace trace = load_text("[INFO] tracing {on}\n[2024-01-01] go\n{\"level\":\"info\"}\n[" +
                                event("a", 1) + "]\ndone\n");
  EXPECT_EQ(trace.zones.size(), 1);
  EXPECT_EQ(trace.count_of("skipped_text"), 3);
}

TEST(Json, MendsStringsAndTakesNaN) {
  const std::vector<std::pair<std::string, std::string>> names = {
      {"raw\ttab\nand\x01", "raw\ttab\nand\x01"},
      {R"(C:\Users\me)", R"(C:\Users\me)"},
      {R"(say "hi" now)", R"(say "hi" now)"},
      {"caf\xe9", R"(caf\xe9)"},
      {R"(\ud83e\uddf6 \ud800)", "\U0001F9F6 \\ud800"}};
  for (const auto& [written, read] : names) {
    const Trace trace = load_text("[" + many_events(0, 3) +
                                  event(written, 5, R"({"x":NaN,"y":-Infinity,"z":[nan]})") + "," +
                                  many_events(6, 3) + "]");
    ASSERT_EQ(trace.zones.size(), 7) << written;
    EXPECT_EQ(trace.zones[3].where.name, read);
    EXPECT_EQ(describe(trace.zones[3].arguments), "x=nan y=-inf z=[nan]");
    EXPECT_THAT(trace.finding_lines(), IsEmpty());
  }
}

TEST(Json, GivesAllBeforeACut) {
  const std::string text = R"({"traceEvents":[)" + many_events(0, 3) + event("last", 9) + "]}";
  const size_t event_size = many_events(0, 1).size();
  for (size_t size = 16; size < text.size(); ++size) {
    const Trace trace = load_text(text.substr(0, size));
    EXPECT_EQ(trace.zones.size(),
              size + 2 >= text.size() ? 4 : std::min<size_t>((size - 14) / event_size, 3))
        << size;
    EXPECT_EQ(trace.count_of("cut_short"), 1) << size;
  }
}

TEST(Json, LosesOnlyTheDamagedEventsOfALongFile) {
  const Trace trace =
      load_text("[" + many_events(0, 20'000) + R"({"ph":"X","name":"open","args":{"a":[1,)" + "\n" +
                many_events(20'000, 20'000) + R"({"ph" "X"},)" + many_events(40'000, 20'000) + "]");
  EXPECT_EQ(trace.zones.size(), 60'000);
  EXPECT_THAT(trace.finding_lines(),
              ElementsAre(HasSubstr("the first at byte " +
                                    std::to_string(1 + many_events(0, 20'000).size()))));
  EXPECT_EQ(trace.count_of("skipped_events"), 2);
}

TEST(Json, NeverLosesEventsWithoutAFinding) {
  const std::string text = "[" + many_events(0, 20) + event("last", 30) + "]";
  std::mt19937 random(7);
  for (int round = 0; round < 400; ++round) {
    std::string damaged = text;
    damaged[20 + random() % (text.size() - 20)] = "\"{}[]:,\\ x"[random() % 10];
    const Trace trace = load_text(damaged);
    EXPECT_GE(trace.zones.size() + trace.events.async_zones.size(),
              trace.findings.empty() ? 21 : 19)
        << damaged;
  }
}

TEST(Json, RefusesWhatIsPastItsLimits) {
  const auto nested = [](size_t depth) {
    return "[" +
           event("a", 1, R"({"x":)" + std::string(depth, '[') + std::string(depth, ']') + "}") +
           "," + many_events(2, 5) + "]";
  };
  EXPECT_EQ(load_text(nested(900)).zones.size(), 6);
  EXPECT_THAT([&] { load_text(nested(1100)); },
              ThrowsMessage<Error>(HasSubstr("more than 1000 deep at byte")));
  EXPECT_EQ(load_text("[" + event(std::string(2 << 20, 'x'), 1) + "]").zones.size(), 1);
  EXPECT_THAT([&] { load_text("[" + event(std::string(33 << 20, 'x'), 1) + "]"); },
              ThrowsMessage<Error>(HasSubstr("more than 32.0 MiB at byte 1")));
}

TEST(Json, TakesAHoleForDamage) {
  const std::string fused = event("a" + std::string(512, '\0') + "b", 1);
  const Trace trace = load_text("[{rank 0}] go\n[" + fused + "," + many_events(2, 3) + "]");
  EXPECT_EQ(trace.zones.size(), 3);
  EXPECT_EQ(trace.count_of("skipped_events"), 1);
}

}  // namespace
}  // namespace skein::test
