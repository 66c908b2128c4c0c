#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>

#include "base/error.hpp"
#include "formats/judges.hpp"
#include "support/process.hpp"
#include "support/scratch.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using ::testing::ElementsAre;

Rows table_of(Sketch& sketch, const std::string& table) {
  const Scratch scratch;
  sketch.save(scratch / "t.skein");
  convert(scratch / "t.skein", scratch / "t.csv", "", {.table = table});
  return lines_of(read_file(scratch / "t.csv"));
}

TEST(Csv, HasATableForEachKindOfEvent) {
  Sketch sketch;
  sketch.properties = {{"rank", "4"}};
  sketch.begin(0, "outer");
  sketch.kernel(20, 50, "gemm", sketch.zone(2, 5, "inner"));
  sketch.end(10);
  EXPECT_THAT(
      table_of(sketch, "zones"),
      ElementsAre(
          "id,process,thread,name,category,start_ns,dur_ns,self_ns,depth,parent_id,unfinished,args,"
          "rank,process_key",
          R"(1,10,11,"outer","category",0,10,7,0,,0,,4,1)",
          R"(2,10,11,"inner","category",2,3,3,1,1,0,,4,1)"));
  EXPECT_THAT(table_of(sketch, "gpu_ops"),
              ElementsAre("id,process,device,queue,kind,name,start_ns,dur_ns,bytes,launch_id,"
                          "batch_id,args,rank,process_key",
                          R"(3,10,"device","queue",kernel,"gemm",20,30,0,2,,,4,1)"));
  EXPECT_THROW(table_of(sketch, "kernels"), Error);
}

// The test of the interface holds the names; this one, that they mean what they do in SQL.
TEST(Csv, AgreesWithSqlOnMergedTraces) {
  REQUIRE_PROGRAM("sqlite3");
  const Scratch scratch;
  Sketch other = random_sketch(1);
  other.properties = {{"rank", "3"}};
  other.save(scratch / "other.skein");
  const Words traces = {in_source("tests/compat/release-1/whole.skein"), scratch / "other.skein"};
  for (const auto& [table, columns] : std::map<std::string, std::string>{
           {"zones", "id, process, self_ns, parent_id, rank, process_key"},
           {"gpu_ops", "id, launch_id, batch_id, rank, process_key"},
           {"counters", "time_ns, process, rank, process_key"},
           {"links", "from_id, to_id"},
           {"allocations", "bytes, alloc_ns, free_ns, zone_id"},
           {"threads", "thread, dur_ns, rank"},
           {"gaps", "start_ns, events, rank, process_key"}}) {
    const std::string path = scratch / (table + ".csv");
    run(Words{skein_path(), "export", "--table", table, "-o", path} + traces);
    const std::string query = fmt::format("select {} from {}", columns, table);
    Rows expected = lines_of(run(Words{skein_path(), "sql", "--csv", "-q", query} + traces).out);
    ASSERT_GT(expected.size(), 1) << table;
    const std::string import = fmt::format(".import --csv '{}' {}", path, table);
    EXPECT_THAT(
        lines_of(run({"sqlite3", "-header", "-separator", ",", ":memory:", import, query}).out),
        testing::UnorderedElementsAreArray(expected));
  }
}

TEST(Csv, UnsignedNumbersKeepTheirValues) {
  Sketch sketch;
  sketch.zone(0, 9, "all");
  sketch.parcel().counters.push_back({1, "hash", 1, UINT64_MAX});
  sketch.parcel().allocations.push_back(
      {1, AllocationKind::allocate, "GPU 0", 2, 0, UINT64_MAX, 8});
  EXPECT_EQ(table_of(sketch, "counters").at(1), R"(10,"hash",1,18446744073709551615,,1)");
  EXPECT_EQ(table_of(sketch, "allocator_calls").at(1),
            R"(10,11,allocate,"GPU 0",2,0,18446744073709551615,8,,,1)");
}

TEST(Csv, ACounterAmongTheEventsHasItsThreadAndATextInItIsQuoted) {
  Sketch sketch;
  sketch.zone(0, 9, "all");
  sketch.parcel().counters.push_back({2, "state", 1, "=1,2"});
  EXPECT_EQ(table_of(sketch, "events").at(2),
            R"(counter,,10,12,,,,"state",,1,,,,,,,,,,,,"'=1,2",,,,1)");
}

TEST(Csv, KeepsSpreadsheetsFromRunningNames) {
  Sketch sketch;
  for (const char* name : {"=1+1", " @SUM(A1)", "-2", "\tx", "a;=1,\"b\"", "x-1"})
    sketch.parcel().counters.push_back({1, name, 0, int64_t{-5}});
  EXPECT_THAT(
      table_of(sketch, "counters"),
      ElementsAre("process,name,time_ns,value,rank,process_key", R"(10,"'=1+1",0,-5,,1)",
                  R"x(10,"' @SUM(A1)",0,-5,,1)x", R"(10,"'-2",0,-5,,1)", "10,\"'\tx\",0,-5,,1",
                  R"(10,"a;=1,""b""",0,-5,,1)", R"(10,"x-1",0,-5,,1)"));
}

}  // namespace
}  // namespace skein::test
