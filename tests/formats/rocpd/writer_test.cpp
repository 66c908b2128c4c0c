#include <gmock/gmock.h>

#include <filesystem>

#include "formats/awkward_names.hpp"
#include "formats/judges.hpp"
#include "support/scratch.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using ::testing::ElementsAre;
using ::testing::UnorderedElementsAreArray;

class RocpdWriter : public ::testing::Test {
 protected:
  void SetUp() override { REQUIRE_PROGRAM("sqlite3"); }

  Rows ask(const std::string& query) {
    if (!std::filesystem::exists(path)) {
      sketch.save(scratch / "t.skein");
      convert(scratch / "t.skein", path);
    }
    return ask_sqlite(path, query);
  }

  Scratch scratch;
  std::string path = scratch / "what? 100%.db";
  Sketch sketch;
};

TEST_F(RocpdWriter, HasTheSchemaOfARealFile) {
  REQUIRE_CORPUS();
  Rows expected = lines_of(read_file(in_corpus("rocpd/schema.tsv")));
  expected.erase(expected.begin());
  for (std::string& row : expected) {
    if (row.ends_with('\r')) row.pop_back();
    std::ranges::replace(row, '\t', '|');
  }
  EXPECT_THAT(ask(R"(
    with own (suffix, guid) as (select (select value from rocpd_metadata where tag = 'uuid'),
                                       (select value from rocpd_metadata where tag = 'guid'))
    select m.type, replace(m.name, suffix, ''), c.cid, c.name, iif(m.type = 'table', c.type, ''),
      iif(m.type = 'table', c."notnull", ''), replace(c.dflt_value, guid, 'GUID'),
      (select replace("table", suffix, '') from pragma_foreign_key_list(m.name) where "from" = c.name)
    from own, sqlite_master m, pragma_table_info(m.name) c where m.name not glob 'sqlite_*')"),
              UnorderedElementsAreArray(expected));
}

TEST_F(RocpdWriter, HasWhatTheStrictImporterAsksFor) {
  EXPECT_THAT(
      ask("select tag, value from rocpd_metadata where tag glob 'schema_version*';"
          "select count(*) from sqlite_master where type not in ('table', 'view') and sql not null;"
          "pragma journal_mode"),
      ElementsAre("schema_version|3.0.1", "schema_version_major|3", "schema_version_minor|0",
                  "schema_version_patch|1", "0", "delete"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 2);
}

TEST_F(RocpdWriter, LetsNoGpuWorkVanish) {
  const std::array<Arg, 4> args = {
      {{"grid", "[4, 2, 1]"}, {"block", "[64, 1, 1]"}, {"counter.waves", 8.0}, {"stream", "side"}}};
  Parcel& parcel = sketch.parcel();
  parcel.gpu_ops.push_back(
      {sketch.new_id(), 1, GpuOpKind::kernel, "gemm", 10, 5, 0, sketch.zone(0, 3, "launch"), args});
  sketch.kernel(20, 30, "");
  parcel.gpu_ops.push_back({sketch.new_id(), 2, GpuOpKind::copy, "Memcpy HtoD", 40, 5, 1024});
  parcel.allocations.push_back({1, AllocationKind::allocate, "GPU 0", 50, 2, 4096, 256});
  EXPECT_THAT(ask("select name, tid, stream, grid_x, grid_y, workgroup_x, duration from kernels"),
              ElementsAre("gemm|11|side|256|2|64|5", "|0|queue|0|0|0|10"));
  EXPECT_THAT(ask("select kernel_name, counter_name, value from counters_collection"),
              ElementsAre("gemm|waves|8.0"));
  EXPECT_THAT(ask("select name, src_agent_type, dst_device, size from memory_copies"),
              ElementsAre("Memcpy HtoD|CPU|device|1024"));
  EXPECT_THAT(ask("select type, agent_name, address, size from memory_allocations"),
              ElementsAre("ALLOC|device|4096|256"));
  EXPECT_THAT(ask("select name, total_calls, total_duration from top_kernels; select GpuTime, "
                  "WallTime from busy"),
              ElementsAre("|1|0.01", "gemm|1|0.005", "20|35"));
}

TEST_F(RocpdWriter, KeepsStacksArgumentsAndCounters) {
  for (const char* name : {"a", "b", "c", "d", "e"}) sketch.begin(0, name);
  for (int i = 0; i < 5; ++i) sketch.end(9);
  sketch.parcel().counters.push_back({1, "load", 4, 0.25});
  EXPECT_THAT(ask("select child.name, parent.name, child.line_info ->> "
                  "'$.entries[0].program_counter.filename' "
                  "from regions child join regions parent on child.parent_stack_id = "
                  "parent.stack_id where child.name = 'e'"),
              ElementsAre("e|d|file.cpp"));
  EXPECT_THAT(ask("select type, name, value from region_args"),
              ElementsAre("int64_t|time|0", "string|name|e"));
  EXPECT_THAT(ask("select samples.name, timestamp, value from samples join rocpd_pmc_event using "
                  "(event_id)"),
              ElementsAre("load|4|0.25"));
}

// `rocpd summary` makes a view of what stands before an underscore, and names markers by message.
TEST_F(RocpdWriter, SpeaksAsAmdsToolsExpect) {
  sketch.kernel(10, 20, "gemm", sketch.zone(0, 3, "launch"));
  sketch.mark(5, "ready");
  sketch.parcel().counters.push_back({1, "load", 4, 0.25});
  EXPECT_THAT(ask("select category, extdata ->> 'message' from regions_and_samples order by start"),
              ElementsAre("MARKER_CORE_RANGE_API|launch", "SKEIN|load", "MARKER_CORE_API|ready"));
  EXPECT_THAT(ask("select extdata ->> 'product_name', extdata ->> '$.capability.ASICRevision' "
                  "from rocpd_info_agent where type = 'GPU'"),
              ElementsAre("device|0"));
}

TEST_F(RocpdWriter, KeepsNamesText) {
  std::vector<AwkwardName> names = awkward_names();
  names.push_back({"'); DROP TABLE regions; --", "'); DROP TABLE regions; --"});
  names.push_back({R"(nul\x00after)", R"(nul\x00after)"});  // as another name is stored
  std::string expected;
  for (const AwkwardName& name : names) {
    sketch.zone(0, 0, name.bytes);
    expected += name.in_json + "\n";
  }
  EXPECT_TRUE(ask("select name from regions order by id") == lines_of(expected));
}

TEST_F(RocpdWriter, StoresEachOfEndlessNamesOnce) {
  constexpr int names = 110'000;
  for (int i = 0; i < names + 1000; ++i) {
    sketch.mark(i, std::to_string(i % names));
    if (i % 10'000 == 0) sketch.next_parcel();
  }
  EXPECT_THAT(ask("select count(*) from samples where name = cast(timestamp % 110000 as text)"),
              ElementsAre("111000"));
}

}  // namespace
}  // namespace skein::test
