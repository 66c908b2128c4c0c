// The tables as Arrow streams, with pyarrow as their judge.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/process.hpp"
#include "support/scratch.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Arrow : public testing::Test {
 protected:
  void SetUp() override {
    const char* folder = std::getenv("SKEIN_DATA_TOOLS");
    REQUIRE_TOOL(folder != nullptr, "pyarrow");
    python = std::string(folder) + "/bin/python";
  }

  [[nodiscard]] Outcome read(const Words& arguments) const {
    return run(for_preloading() +
               Words{python, in_source("examples/read_tables.py"), in_build("lib/libskein-io.so")} +
               arguments);
  }

  std::string python;
  Scratch scratch;
};

TEST_F(Arrow, EveryTableHasTheRowsThatSqlHas) {
  const std::string trace = in_source("tests/compat/release-1/whole.skein");
  const Outcome outcome = read({trace});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const json tables = json::parse(outcome.out);
  EXPECT_GT(tables.at("zones").size(), 10);
  for (const auto& [name, rows] : tables.items()) {
    // A column has one type in Arrow, so the values of arguments are texts.
    const std::string columns = name == "args" ? "event_id, key, typeof(value) as value" : "*";
    json expected = json::parse(
        run({skein_path(), "sql", trace, "--json", "-q", "select " + columns + " from " + name})
            .out);
    ASSERT_EQ(rows.size(), expected.size()) << name;
    for (size_t i = 0; name == "args" && i < rows.size(); ++i) {
      EXPECT_TRUE(rows[i]["value"].is_string());
      expected[i]["value"] = rows[i]["value"];
    }
    EXPECT_EQ(rows, expected) << name;
  }
}

TEST_F(Arrow, GivesChosenColumnsOfALongTableAsValidText) {
  Sketch sketch;
  for (int i = 0; i < 70'000; ++i) {
    sketch.mark(i, i == 69'999 ? "last \xff" : "tick");
    if (i % 10'000 == 0) sketch.next_parcel();
  }
  sketch.save(scratch / "t.skein");
  const json rows =
      json::parse(read({scratch / "t.skein", "marks", "time_ns", "name"}).out)["marks"];
  ASSERT_EQ(rows.size(), 70'000);
  EXPECT_EQ(rows.back(), (json{{"time_ns", 69'999}, {"name", "last \\xff"}}));
}

TEST_F(Arrow, NamesWhatIsMissing) {
  const std::string trace = in_source("tests/compat/release-1/whole.skein");
  EXPECT_THAT(read({scratch / "none"}).err, HasSubstr("No such file"));
  EXPECT_THAT(read({trace, "zone"}).err, HasSubstr("no table 'zone'"));
  EXPECT_THAT(read({trace, "zones", "dur"}).err, HasSubstr("no column 'dur'"));
}

}  // namespace
}  // namespace skein::test
