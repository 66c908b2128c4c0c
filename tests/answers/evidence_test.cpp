#include <random>

#include "answers/support.hpp"
#include "support/scripted.hpp"

namespace skein::test {
namespace {

using namespace testing;

const Words kind_name_time = {"kind", "name", "time_ns"};

TEST(Evidence, GpuTimeSplitsWithoutCountingTwice) {
  Simulation trace;
  trace.kernel(0, 100, "sgemm");
  trace.kernel(60, 160, "ncclKernel_AllReduce(int)", 0, 2);
  trace.kernel(150, 200, "upload");
  trace.parcel().gpu_ops.back().kind = GpuOpKind::copy;
  trace.kernel(230, 250, "sgemm");
  EXPECT_THAT(fields_of(trace.report()["devices"],
                        {"compute_ns", "communication_ns", "copies_ns", "idle_ns", "overlap_ns"}),
              ElementsAre("120|60|40|30|40"));
}

TEST(Evidence, PartsAddUpOnRandomPrograms) {
  for (uint32_t seed = 1; seed <= 5; ++seed) {
    std::mt19937 random(seed);
    Simulation program;
    for (int i = 0; i < 3000; ++i) {
      const auto time = static_cast<Nanos>(random() % 2000) * (random() % 2 == 0 ? us : 10);
      const uint64_t choice = random() % 8;
      if (choice < 4) program.launch("kernel", time);
      if (choice == 4) program.wait();
      if (choice > 4) program.work(choice == 5 ? "cudaFree" : "host", time);
      if (random() % 500 == 0) program.next_parcel();
    }
    const nlohmann::json report = program.report();
    const auto sum = [&](const char* key) {
      Nanos time = 0;
      for (const nlohmann::json& row : report[key]) time += row["time_ns"].get<Nanos>();
      return time;
    };
    EXPECT_EQ(sum("gpu_idle"), report["devices"][0]["idle_ns"]) << seed;
    EXPECT_EQ(sum("critical_path"), report["trace"]["duration_ns"]) << seed;
  }
}

TEST(Evidence, CriticalPathCrossesThreadsAndQueues) {
  Simulation trace;
  const EventId decode = trace.zone(0, 100, "decode", 2);
  trace.zone(100, 900, "unrelated", 2);
  trace.zone(0, 20, "early");
  const EventId use = trace.zone(110, 140, "use");
  trace.parcel().links.push_back({decode, use});
  const EventId launch = trace.zone(140, 150, "cudaGraphLaunch");
  trace.zone(150, 200, "overlapped");
  trace.kernel(160, 400, "first", launch);
  trace.kernel(170, 300, "beside", launch, 2);
  trace.kernel(405, 800, "second", launch, 2);
  trace.zone(200, 807, "cudaDeviceSynchronize");
  trace.zone(807, 1000, "finish");
  EXPECT_THAT(fields_of(trace.report()["critical_path"], kind_name_time),
              UnorderedElementsAre("cpu|decode|100", "gap|(from thread to thread)|10", "cpu|use|30",
                                   "cpu|cudaGraphLaunch|10", "gap|(from launch to start)|10",
                                   "gpu|first|240", "gap|(between operations)|5", "gpu|second|395",
                                   "cpu|cudaDeviceSynchronize|7", "cpu|finish|193"));
}

TEST(Evidence, CriticalPathFollowsTheBackwardPassThatAThreadWaitsFor) {
  Simulation trace;
  trace.begin(0, "ProfilerStep#5");
  trace.parcel().sites.back().category = "Operator";
  trace.zone(ms, 9 * ms, "AddmmBackward", 2);
  trace.parcel().sites.back().category = "cpu_op";
  trace.kernel(10 * ms + us, 11 * ms, "sgd", trace.zone(10 * ms, 10 * ms + us, "cudaGraphLaunch"));
  trace.end(10 * ms + us);
  EXPECT_THAT(fields_of(trace.report()["critical_path"], kind_name_time),
              IsSupersetOf({"cpu|AddmmBackward|8000000", "cpu|ProfilerStep#N|2000000"}));
}

TEST(Evidence, AStepMustBeAZoneOfTheTrace) {
  Simulation trace;
  trace.work("tick 1", ms);
  EXPECT_EQ(run({skein_path(), "report", trace.saved(), "--step", "tick 1"}).status, 0);
  EXPECT_THAT(run({skein_path(), "report", trace.saved(), "--step", "tock"}).err,
              HasSubstr("no finished zone is called"));
}

TEST(Evidence, GpuTimeGoesToItsLaunchersWithNumbersFolded) {
  Simulation program;
  for (const char* module : {"nn.Module: Linear_0", "nn.Module: Linear_17"}) {
    program.begin(program.now, "layers.3");
    program.begin(program.now, module);
    program.launch("ampere_sgemm_128x64", 70 * us);
    program.end(program.now);
    program.launch("upload", 10 * us, GpuOpKind::copy, 10'000);
    program.end(program.now);
  }
  const nlohmann::json report = program.report();
  EXPECT_THAT(fields_of(report["gpu_by_module"], {"name", "time_ns"}),
              ElementsAre("nn.Module: Linear_N|140000"));
  EXPECT_THAT(fields_of(report["gpu_by_zone"], {"name", "time_ns"}),
              ElementsAre("layers.N|160000"));
  EXPECT_THAT(fields_of(report["gpu_families"], {"name", "count"}),
              ElementsAre("gemm|2", "copy|2"));
  EXPECT_THAT(unwrapped(report_text({program.saved(), "--section", "copies"})),
              EndsWith("upload 2 19.5 KiB 20.0 us 954 MiB "));
}

TEST(Evidence, SlowFramesAreToldFromTypicalOnes) {
  Simulation game;
  for (int frame = 0; frame <= 100; ++frame) {
    game.mark(game.now, "main");
    game.parcel().marks.back().kind = MarkKind::frame;
    game.work("draw", 10 * ms);
    game.work("collect garbage", frame % 50 == 7 ? 61 * ms : ms);
  }
  const nlohmann::json report = game.report();
  EXPECT_THAT(fields_of(report["steps"], {"name", "count", "p50_ns", "slow"}),
              ElementsAre("main|100|11000000|2"));
  EXPECT_THAT(fields_of(report["steps"][0]["differences"], {"name", "slow_ns", "typical_ns"}),
              ElementsAre("collect garbage|61000000|1000000"));
  EXPECT_THAT(fields_of(report["diagnosis"], {"cause", "subject", "time_ns"}),
              ElementsAre("slow_steps|collect garbage|120000000"));
  EXPECT_THAT(fields_of(game.report({"--step", "draw"})["steps"], {"name", "count"}),
              Contains("draw|101"));
}

TEST(Evidence, OnlyStarsAndQuestionMarksAreSpecialInAPattern) {
  Simulation program;
  for (const char* name : {"[ab] one", "a", "c\\d", "cd"}) program.work(name, ms);
  EXPECT_THAT(fields_of(program.report({"--name", "[ab]*"})["zones"], {"name"}),
              ElementsAre("[ab] one"));
  EXPECT_THAT(fields_of(program.report({"--name", "?\\d"})["zones"], {"name"}),
              ElementsAre("c\\d"));
}

void take_lock(Simulation& program, std::string_view category, uint64_t address, Nanos wait,
               Nanos hold) {
  Parcel& parcel = program.parcel();
  const Args args = address == 0 ? Args() : parcel.keep(std::array{Arg{"lock", address}});
  program.work("wait: world", wait);
  program.next_parcel();
  parcel.sites.back().category = category;
  parcel.zones.back().args = parcel.add_zone_args(args);
  parcel.async_zones.push_back(
      {program.new_id(), 1, {"hold: world", category}, program.now, hold, false, args});
  program.work("update", hold);
}

TEST(Evidence, LocksOfOneNameAreToldApartInEveryFormat) {
  Simulation program;
  take_lock(program, "lock", 0x10, 40, 15);
  take_lock(program, "lock", 0x20, 30, 1);
  take_lock(program, "lock", 0x10, 5, 2);
  const std::string exported = program.scratch / "t.json";
  convert(program.saved(), exported);
  for (const nlohmann::json& report : {program.report(), report_json({exported})}) {
    EXPECT_THAT(fields_of(report["locks"], {"name", "address", "count", "wait_ns", "hold_ns"}),
                ElementsAre("world|16|2|45|17", "world|32|1|30|1"));
    EXPECT_THAT(fields_of(report["diagnosis"], {"cause", "subject", "subject_share"}),
                ElementsAre("lock|world|1"));
  }
}

TEST(Evidence, ALockWithoutAnAddressGoesByItsNameAndANameAloneIsNoLock) {
  Simulation program;
  take_lock(program, "lock", 0, 40, 15);
  take_lock(program, "shop", 0, 30, 1);
  EXPECT_THAT(fields_of(program.report()["locks"], {"name", "address", "wait_ns", "hold_ns"}),
              ElementsAre("world|0|40|15"));
}

TEST(Evidence, EachMutexOfAProgramHasItsAddress) {
  const Scratch scratch;
  run(recording(scratch / "t.skein", scripted({"locks 3"})));
  const nlohmann::json locks = report_json({scratch / "t.skein"})["locks"];
  EXPECT_THAT(fields_of(locks, {"name", "count"}), UnorderedElementsAre("twin|3", "twin|1"));
}

TEST(Evidence, ANameCanBeGivenAsItIsFolded) {
  Simulation program;
  for (const char* name : {"layer_1", "layer_20", "head_1"}) program.work(name, 10);
  EXPECT_THAT(fields_of(program.report({"--name", "layer_N", "--sort", "name"})["zones"], {"name"}),
              ElementsAre("layer_1", "layer_20"));
}

TEST(Evidence, OptionsChooseSectionsRowsAndOrder) {
  Simulation program;
  for (const char* name : {"draw sky", "draw tree", "draw tree", "think"})
    program.work(name, name[5] == 's' ? 90 : 10);
  program.launch("kernel", 10);
  EXPECT_THAT(fields_of(program.report({"--name", "draw", "--sort", "count"})["zones"], {"name"}),
              ElementsAre("draw tree", "draw sky"));
  EXPECT_THAT(fields_of(program.report({"--name", "*k"})["zones"], {"name"}), ElementsAre("think"));
  EXPECT_THAT(report_text({program.saved(), "--section", "zones"}),
              AllOf(HasSubstr("Zones"), Not(HasSubstr("Diagnosis")), Not(HasSubstr("Devices"))));
  EXPECT_THAT(unwrapped(report_text({program.saved(), "--section", "zones,by-module"})),
              AllOf(HasSubstr("Nothing to show in by-module"), HasSubstr("with_stack=True"),
                    Not(HasSubstr("Nothing to show in zones"))));
  EXPECT_THAT(run({skein_path(), "report", program.saved(), "--section", "zone"}).err,
              HasSubstr("it takes all, budget, diagnosis, "));
  EXPECT_THAT(run({skein_path(), "report", program.saved(), "--process", "7"}).err,
              HasSubstr("no process matches"));
}

}  // namespace
}  // namespace skein::test
