// Real programs are recorded and exported, and Perfetto has to agree with `skein report`.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <simdjson.h>

#include "formats/awkward_names.hpp"
#include "support/perfetto.hpp"
#include "support/scratch.hpp"

namespace skein::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;
using ::testing::UnorderedElementsAreArray;

std::string totals_where(std::string_view condition) {
  return fmt::format("select name, count(*), sum(dur) from slice where {} group by 1", condition);
}

class ChromeExport : public ::testing::Test {
 protected:
  void SetUp() override { REQUIRE_PERFETTO(); }

  void record(const Words& command) {
    skein(Words{"record", "-o", trace_, "--"} + command);
    report_ = parser_.parse(skein({"report", trace_, "--json"}));
  }

  std::string export_as(std::string_view name, const Words& options = {}) {
    std::string path = scratch_ / name;
    skein(Words{"export", trace_, "-o", path} + options);
    return path;
  }

  // "name|count|total" for each row of one of the report's tables.
  [[nodiscard]] Rows reported(std::string_view table) const {
    Rows rows;
    for (const simdjson::dom::element row : report_[table]) {
      rows.push_back(fmt::format("{}|{}|{}", std::string_view(row["name"]), uint64_t{row["count"]},
                                 int64_t{row["total_ns"]}));
    }
    return rows;
  }

  [[nodiscard]] uint64_t total(std::string_view what) const { return report_["totals"][what]; }

  void expect_agreement(const std::string& path) const {
    const auto [faults, answers] = ask_perfetto(
        path, {totals_where("ifnull(category, '') not glob 'skein.*'"),
               totals_where("category glob 'skein.async*'"),
               totals_where("category glob 'skein.gpu_op.*'"),
               "select (select count(*) from slice where category glob 'skein.mark.*'),"
               " (select count(*) from counter join counter_track t on t.id = track_id where name "
               "not glob 'live bytes: *'), (select count(*) from flow)"});
    EXPECT_THAT(faults, IsEmpty());
    EXPECT_THAT(answers[0], UnorderedElementsAreArray(reported("zones")));
    EXPECT_THAT(answers[1], UnorderedElementsAreArray(reported("async_zones")));
    EXPECT_THAT(answers[2], UnorderedElementsAreArray(reported("gpu_ops")));
    EXPECT_THAT(answers[3], ElementsAre(fmt::format(
                                "{}|{}|{}", total("marks") + total("messages") + total("frames"),
                                total("counter_samples"), total("links") + total("gpu_ops"))));
  }

 private:
  static std::string skein(const Words& arguments) {
    const Outcome outcome = run(Words{skein_path()} + arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }

  Scratch scratch_;
  std::string trace_ = scratch_ / "trace.skein";
  simdjson::dom::parser parser_;
  simdjson::dom::element report_;
};

TEST_F(ChromeExport, AgreesWithTheReportOnAwkwardNames) {
  record({program_path("awkward_program")});
  const Rows zones = reported("zones");
  for (const AwkwardName& name : awkward_names()) {
    EXPECT_THAT(zones, Contains(StartsWith(name.in_json + "|1|")));
  }
  EXPECT_THAT(zones, Contains(StartsWith("inner|20000|")));
  EXPECT_THAT(zones, Contains(StartsWith("never ended|1|")));

  const std::string path = export_as("trace.json");
  simdjson::dom::parser strict;
  EXPECT_EQ(strict.load(path).error(), simdjson::SUCCESS);
  expect_agreement(path);
}

TEST_F(ChromeExport, AgreesWithTheReportOnVulkanWork) {
  // Drivers leak when the loader unloads them.
  record({"env", "LSAN_OPTIONS=detect_leaks=0", in_build("bin/skein-example")});
  ASSERT_THAT(reported("gpu_ops"), Not(IsEmpty()));
  const std::string plain = export_as("trace.json");
  const std::string zipped = export_as("trace.json.gz");
  expect_agreement(zipped);
  EXPECT_TRUE(run({"gzip", "-dc", zipped}).out == read_file(plain));

  const std::string launches_query = R"(
    select source.name, count(*), count(distinct target.id) from flow
    join slice source on slice_out = source.id join slice target on slice_in = target.id
    where target.category glob 'skein.gpu_op.*' group by 1)";
  EXPECT_THAT(ask_perfetto(plain, {launches_query}).answers[0],
              ElementsAre(fmt::format("vkQueueSubmit|{0}|{0}", total("gpu_ops"))));
  EXPECT_THAT(ask_perfetto(export_as("bare.json", {"--no-flows"}), {"select count(*) from flow"})
                  .answers[0],
              ElementsAre("0"));
}

}  // namespace
}  // namespace skein::test
