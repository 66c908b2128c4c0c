// Cuts of samples and waits: a thread's wall time adds up to what is kept.
#include <gmock/gmock.h>

#include "formats/sampled_sketch.hpp"
#include "support/scratch.hpp"

namespace skein::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class SampleCuts : public testing::Test {
 protected:
  Rows ask(Sketch& sketch, const Words& cut, const std::string& query) {
    if (!std::exchange(is_saved_, true)) sketch.save(scratch_ / "t.skein");
    return sql_rows(Words{scratch_ / "t.skein"} + cut, query);
  }

  const std::string stretches =
      "select start_ns, dur_ns, reason, switches from cpu_waits where thread = 11 union all "
      "select time_ns - period_ns, period_ns, 'ran', count from samples where thread = 11 "
      "order by 1";

 private:
  Scratch scratch_;
  bool is_saved_ = false;
};

TEST_F(SampleCuts, AWindowShortensWaitsAndRunningTimeWithoutAStack) {
  Sketch sketch = sampled_sketch();
  EXPECT_THAT(ask(sketch, {"--from", "30us", "--to", "80us"}, stretches),
              ElementsAre("30000,20000,disk,0", "50000,15000,disk,0", "65000,5000,preempted,1",
                          "70000,10000,ran,0"));
  EXPECT_THAT(ask(sketch, {"--from", "80us"}, stretches), ElementsAre("80000,20000,ran,0"));
  const std::string cycles = "select ifnull(sum(cycles), 0) from samples";
  EXPECT_THAT(ask(sketch, {"--to", "80us"}, cycles), ElementsAre("0"));
  EXPECT_THAT(ask(sketch, {"--from", "80us"}, cycles), ElementsAre("900"));
  EXPECT_THAT(ask(sketch, {"--to", "30us"}, stretches),
              ElementsAre("0,4001,ran,1", "4001,15999,ran,4", "20000,10000,disk,1"));
  EXPECT_THAT(ask(sketch, {"--to", "30us"}, all_of_waits),
              testing::Contains("10,77,10000,20000,lock,0,0x7f10,futex,11,3,1,helper,"
                                "parse parse.cpp:7 app < main main.cpp:5 app"));
}

TEST_F(SampleCuts, WithinKeepsThePartsInsideEachZoneOnce) {
  Sketch sketch;
  add_stacks(sketch.parcel());
  sketch.zone(10, 20, "draw");
  sketch.begin(30, "draw");
  sketch.mark(45, "so that it lasts");
  sketch.next_parcel();
  sketch.zone(50, 55, "draw");
  sketch.end(70);
  sketch.zone(80, 90, "draw");
  sketch.zone(90, 100, "other");
  sketch.parcel().cpu_waits = {
      {1, 11, "main", 0, 60, false, WaitReason::pipe, in_flush, "pipe:[7]", "read", 12, 1, true},
      {1, 11, "main", 92, 8},
      {1, 12, "other", 0, 100}};
  sketch.parcel().cpu_samples = {{1, 11, "main", 64, 4, in_parse},
                                 {1, 11, "main", 85, 21, unsampled, 0}};
  const Words cut = {"--within", "draw"};
  EXPECT_THAT(ask(sketch, cut, stretches),
              ElementsAre("10,10,pipe,0", "30,15,pipe,0", "45,15,pipe,0", "60,4,ran,1",
                          "64,6,ran,0", "80,5,ran,0"));
  EXPECT_THAT(ask(sketch, cut,
                  "select distinct thread, thread_name, object, call, awaited_thread, estimated, "
                  "function from cpu_waits left join stacks using (stack_id) where depth = 0"),
              ElementsAre("11,main,pipe:[7],read,12,1,flush"));
  EXPECT_THAT(ask(sketch, cut, "select 1 from cpu_waits where thread = 12"), IsEmpty());
}

TEST_F(SampleCuts, AProcessKeepsItsOwn) {
  Sketch sketch = sampled_sketch();
  const Rows own = ask(sketch, {}, all_of_waits);
  Sketch both = sampled_sketch();
  both.parcel().cpu_waits.push_back({2, 21, "other", 0, 10});
  const Scratch scratch;
  both.save(scratch / "both.skein");
  EXPECT_EQ(sql_rows({scratch / "both.skein"}, all_of_waits).size(), 5);
  EXPECT_EQ(sql_rows({scratch / "both.skein", "--process", "10"}, all_of_waits), own);
}

}  // namespace
}  // namespace skein::test
