#include <filesystem>

#include "answers/support.hpp"
#include "support/scripted.hpp"

namespace skein::test {
namespace {

using namespace testing;

const Words rank_fields = {"rank",      "collectives", "in_collectives_ns",
                           "waited_ns", "times_last",  "caused_ns"};

// Each rank has the pid 10 on a host of its own, whose wall clock is wrong by rank * 7 ms.
Words save_job(const Scratch& scratch, int ranks, int slow_rank,
               const char* collective = "ncclKernel_AllReduce", int also_slow = -1) {
  Words paths;
  for (int rank = 0; rank < ranks; ++rank) {
    Sketch trace;
    const Nanos boot = rank * (1000 * ms);
    trace.info.host = "node" + std::to_string(rank);
    trace.info.start = boot;
    trace.info.unix_offset = 1'000'000 * ms - boot + rank * (7 * ms);
    trace.properties = {{"rank", std::to_string(rank)}};
    const Nanos step = slow_rank >= 0 ? 16 * ms : 11 * ms;
    for (int i = 0; i < 24; ++i) {
      const Nanos start = boot + i * step;
      const Nanos computed = start + (rank == slow_rank || rank == also_slow ? 15 * ms : 10 * ms) +
                             (i + rank) % ranks * (100 * us);
      const EventId launch = trace.zone(start, start + us, "cudaGraphLaunch");
      trace.kernel(start + us, computed, "sgemm", launch);
      trace.kernel(computed, start + step, collective, launch);
    }
    paths.push_back(scratch / ("rank" + std::to_string(rank) + ".skein"));
    trace.save(paths.back());
  }
  return paths;
}

TEST(Ranks, TheStragglerIsNamedFirstAndAnEvenJobHasNone) {
  const Scratch scratch;
  EXPECT_THAT(fields_of(report_json(save_job(scratch, 8, 5))["diagnosis"], {"cause", "subject"}),
              ElementsAre("straggler|rank 5"));
  EXPECT_THAT(report_json(save_job(scratch, 8, -1))["diagnosis"], IsEmpty());
}

TEST(Ranks, SeveralSlowRanksAreNamedTogether) {
  const Scratch scratch;
  const Words job = save_job(scratch, 8, 2, "ncclKernel_AllReduce", 6);
  EXPECT_THAT(fields_of(report_json(job)["diagnosis"], {"cause", "subject", "count"}),
              ElementsAre("straggler|the group of ranks 2, 6|24"));
}

TEST(Ranks, EqualPidsStayApart) {
  const Scratch scratch;
  const Words job = save_job(scratch, 3, 1);
  EXPECT_THAT(ask_skein(job,
                        "select z.rank, z.process, z.process_key, count(*) from zones z join "
                        "gpu_ops o on o.launch_id = z.id "
                        "where o.rank = z.rank group by 1, 2, 3"),
              ElementsAre("0|10|1|48", "1|10|2|48", "2|10|3|48"));
  EXPECT_THAT(ask_skein(job + Words{"--rank", "2"},
                        "select distinct rank from gpu_ops union select rank from zones"),
              ElementsAre("2"));
}

TEST(Ranks, CollectivesCorrectTheWallClocksAndBoundTheError) {
  const Scratch scratch;
  EXPECT_THAT(fields_of(report_json(save_job(scratch, 2, -1))["clocks"],
                        {"method", "offset_ns", "error_ns"}),
              ElementsAre("reference|0|0", "collectives|-1000000000|900000"));
  const nlohmann::json unbounded = report_json(save_job(scratch, 2, -1, "ncclKernel_Broadcast"));
  EXPECT_THAT(fields_of(unbounded["clocks"], {"method", "offset_ns", "error_ns"}),
              ElementsAre("reference|0|0", "wall_clock|-993000000|"));
}

TEST(Ranks, TimesThatCountFrom1970MeetARecordingOfTheSameMoment) {
  constexpr Nanos date = 1'700'000'000'000 * ms;
  const Scratch scratch;
  Sketch recording;
  recording.info.unix_offset = date;
  recording.zone(0, 9 * ms, "recorded");
  recording.save(scratch / "own.skein");
  write_file(scratch / "old.json",
             R"([{"ph":"X","name":"imported","pid":1,"tid":1,"ts":1700000000002000,"dur":1}])");
  for (const Words& traces : {Words{scratch / "own.skein", scratch / "old.json"},
                              Words{scratch / "old.json", scratch / "own.skein"}}) {
    EXPECT_THAT(ask_skein(traces,
                          "select name, z.start_ns + coalesce(unix_offset_ns, 0) "
                          "from zones z, trace order by 2"),
                ElementsAre("recorded|1700000000000000000", "imported|1700000000002000000"));
  }
}

TEST(Ranks, EachLauncherGivesEachAFile) {
  const Scratch scratch;
  const auto record_with = [&](const Words& variables, const char* name) {
    run(Words{"env"} + variables + recording(scratch / name, {"true"}));
  };
  record_with({"RANK=3", "WORLD_SIZE=8", "SLURM_PROCID=1", "SLURM_STEP_NUM_TASKS=2"},
              "torch.skein");
  record_with({"SLURM_PROCID=1", "SLURM_STEP_NUM_TASKS=2"}, "%r-srun.skein");
  record_with({"SLURM_PROCID=0"}, "batch.skein");
  run(Words{"env", "PMI_RANK=2", "PMI_SIZE=4", "SKEIN_OUTPUT=" + scratch / "own.skein"} +
      scripted({"zones a 1"}));
  EXPECT_THAT(ask_skein({scratch / "torch.rank3.skein", scratch / "1-srun.skein",
                         scratch / "batch.skein", scratch / "own.rank2.skein"},
                        "select distinct rank from processes"),
              ElementsAre("3", "1", "", "2"));
}

// MPI and Spark open ports, so they get a network of their own.
const Words on_loopback = {
    "unshare", "--user", "--map-root-user", "--net", "sh", "-c", "ip link set lo up && exec \"$@\"",
    "sh"};

TEST(Ranks, FourOfMpiRecordAndMerge) {
  const std::string example = in_build("bin/skein-example-ranks");
  REQUIRE_TOOL(std::filesystem::exists(example) && on_path("mpirun.openmpi") &&
                   run(on_loopback + Words{"true"}).status == 0,
               "Open MPI, and namespaces");
  if (is_sanitized()) GTEST_SKIP() << "MPI leaks";
  const Scratch scratch;
  const Outcome outcome =
      run(on_loopback +
          Words{"env", "TMPDIR=" + scratch.path(), "mpirun.openmpi", "--allow-run-as-root",
                "--oversubscribe", "-n", "4", "--mca", "btl", "self,vader", "--mca", "pml", "ob1"} +
          recording(scratch / "job.skein", {example, "2"}));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  Words merge = {skein_path(), "export", "-o", scratch / "job.skein"};
  for (const char* rank : {"0", "1", "2", "3"})
    merge.push_back(scratch / (std::string("job.rank") + rank + ".skein"));
  ASSERT_EQ(run(merge).status, 0);
  const nlohmann::json report = report_json({scratch / "job.skein"});
  EXPECT_THAT(fields_of(report["ranks"], {"collectives"}), ElementsAre("20", "20", "20", "20"));
  EXPECT_EQ(fields_of(report["diagnosis"], {"cause", "subject"}).at(0), "straggler|rank 2");
}

TEST(Ranks, TheLateOneIsFoundWithoutZones) {
  if (is_sanitized()) GTEST_SKIP() << "MPI leaks";
  const std::string program = in_build("tests/causes/bin/mesh");
  REQUIRE_TOOL(std::filesystem::exists(program) && on_path("mpirun.openmpi") &&
                   run(on_loopback + Words{"true"}).status == 0,
               "Open MPI, and namespaces");
  const Scratch scratch;
  const Words job = {"mpirun.openmpi",
                     "--allow-run-as-root",
                     "--oversubscribe",
                     "-n",
                     "2",
                     "--mca",
                     "btl",
                     "self,vader",
                     "--mca",
                     "pml",
                     "ob1",
                     program};
  const Outcome outcome =
      run(on_loopback + Words{"env", "TMPDIR=" + scratch.path()} +
          Words{skein_path(), "record", "-o", scratch / "job.skein", "--"} + job);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const nlohmann::json processes = report_json({scratch / "job.skein"})["mpi_processes"];
  ASSERT_THAT(processes, SizeIs(2));
  // How the cause ranks depends on the machine's load, and tests/causes judges that.
  EXPECT_GT(processes[0]["elsewhere_ns"], processes[1]["elsewhere_ns"]);
}

class Parquet : public Test {
 protected:
  // One job for each rank, side by side.
  void SetUp() override {
    const char* folder = std::getenv("SKEIN_DATA_TOOLS");
    REQUIRE_TOOL(folder != nullptr && std::filesystem::exists(in_build("lib/skein/skein-parquet")),
                 "Arrow, DuckDB and Spark");
    tools = folder;
    std::deque<Child> exports;
    for (const std::string& path : job)
      exports.emplace_back(Words{skein_path(), "export", path, "-o", data});
    for (Child& each : exports) ASSERT_EQ(each.wait().status, 0);
  }

  [[nodiscard]] Rows ask_duckdb(const std::string& table, const std::string& query) const {
    const std::string view = "create view " + table + " as from read_parquet('" + data + "/" +
                             table + "/*/*.parquet'); ";
    const Outcome outcome =
        run({tools + "/bin/duckdb", "-list", "-noheader", "-nullvalue", "", "-c", view + query});
    if (outcome.status != 0) throw std::runtime_error(outcome.err);
    return lines_of(outcome.out);
  }

  Scratch scratch;
  Words job = save_job(scratch, 4, 2);
  std::string data = scratch / "job.parquet";
  std::string tools;
};

TEST_F(Parquet, DuckDbHasTheTotalsOfSql) {
  // A rank that is exported again replaces itself alone.
  ASSERT_EQ(run({skein_path(), "export", job[1], "-o", data}).status, 0);
  for (const std::string table : {"zones", "gpu_ops", "gpu_ranges"}) {
    const std::string query =
        "select rank, name, count(*), sum(dur_ns) from " + table + " group by 1, 2 order by 1, 2";
    EXPECT_EQ(ask_duckdb(table, query), ask_skein(job, query));
  }
}

TEST_F(Parquet, TheLibraryWritesItFromAProgramInAnyFolder) {
  std::filesystem::copy_file(in_build("bin/skein-write-trace"), scratch / "program");
  data = scratch / "own.parquet";
  ASSERT_EQ(run({scratch / "program", data}).status, 0);
  EXPECT_THAT(ask_duckdb("gpu_ops", "select count(*) from gpu_ops where name = 'gemm'"),
              ElementsAre("10"));
}

TEST_F(Parquet, DuckDbHasEveryRowOfEveryTable) {
  const std::string trace = scratch / "all.skein";
  random_sketch(3).save(scratch / "a.skein");
  ensemble_scene().save(scratch / "b.skein");
  run({skein_path(), "export", scratch / "a.skein", scratch / "b.skein", "-o", trace});
  data = scratch / "all";
  ASSERT_EQ(run({skein_path(), "export", trace, "-o", data, "--format", "parquet"}).status, 0);
  for (const std::string& table : ask_skein({trace}, "select name from sqlite_schema"))
    EXPECT_EQ(ask_duckdb(table, "select count(*) from " + table),
              ask_skein({trace}, "select count(*) from " + table))
        << table;
}

TEST_F(Parquet, SparkComputesTheReportsTableOfRanks) {
  REQUIRE_TOOL(run(on_loopback + Words{"true"}).status == 0, "namespaces");
  if (is_sanitized()) GTEST_SKIP() << "it is slow, and runs nothing of Skein's";
  const Outcome outcome =
      run(on_loopback + Words{"env", "-C", scratch.path(), "PATH=" + tools + "/bin:/usr/bin:/bin",
                              "JAVA_HOME=" + tools + "/lib/jvm", "SPARK_LOCAL_IP=127.0.0.1",
                              "SPARK_LOCAL_HOSTNAME=localhost", "spark-submit", "--master",
                              "local[2]", "--conf", "spark.ui.enabled=false", "--conf",
                              "spark.sql.shuffle.partitions=2",
                              in_source("examples/spark/cross_rank.py"), data});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  std::string table = outcome.out;
  std::ranges::replace(table, ',', '|');
  EXPECT_THAT(lines_of(table), IsSupersetOf(fields_of(report_json(job)["ranks"], rank_fields)));
  EXPECT_THAT(lines_of(table), Contains(StartsWith("2|24|")));
}

}  // namespace
}  // namespace skein::test
