#include <gmock/gmock.h>

#include "base/error.hpp"
#include "formats/judges.hpp"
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
  sketch.begin(0, "outer");
  sketch.kernel(20, 50, "gemm", sketch.zone(2, 5, "inner"));
  sketch.end(10);
  EXPECT_THAT(
      table_of(sketch, "zones"),
      ElementsAre(
          "id,process,thread,name,category,start_ns,dur_ns,self_ns,depth,parent_id,unfinished,args",
          R"(1,10,11,"outer","category",0,10,7,0,,0,)",
          R"(2,10,11,"inner","category",2,3,3,1,1,0,)"));
  EXPECT_THAT(table_of(sketch, "gpu_ops"),
              ElementsAre("id,process,device,queue,kind,name,start_ns,dur_ns,bytes,launch_id,args",
                          R"(3,10,"device","queue",kernel,"gemm",20,30,0,2,)"));
  EXPECT_THROW(table_of(sketch, "kernels"), Error);
}

TEST(Csv, KeepsSpreadsheetsFromRunningNames) {
  Sketch sketch;
  for (const char* name : {"=1+1", " @SUM(A1)", "-2", "\tx", "a;=1,\"b\"", "x-1"})
    sketch.batch().counters.push_back({1, name, 0, int64_t{-5}});
  EXPECT_THAT(table_of(sketch, "counters"),
              ElementsAre("process,name,time_ns,value", R"(10,"'=1+1",0,-5)",
                          R"x(10,"' @SUM(A1)",0,-5)x", R"(10,"'-2",0,-5)", "10,\"'\tx\",0,-5",
                          R"(10,"a;=1,""b""",0,-5)", R"(10,"x-1",0,-5)"));
}

}  // namespace
}  // namespace skein::test
