#include <filesystem>

#include "formats/foreign_fixture.hpp"

namespace skein::test {
namespace {

using MemorySnapshot = ForeignFile;

TEST_F(MemorySnapshot, KnowsWhatWasThereBeforeItsHistory) {
  save(memory_snapshot());
  const nlohmann::json report = report_json({path});
  EXPECT_THAT(fields_of(report["memory_pools"], {"pool", "peak_bytes", "older_bytes",
                                                 "allocated_bytes", "blocks", "leaked_bytes"}),
              ElementsAre("GPU 0|1900|400|1500|1|0"));
  EXPECT_THAT(
      ask("select time_ns % 1000000, value from counters where name = 'reserved bytes: GPU 0'"),
      ElementsAre("0|1000", "1000|3000"));
  EXPECT_THAT(
      ask("select function, file, line, language from allocations join stacks using (stack_id) "
          "where bytes = 1500 order by depth"),
      ElementsAre(HasSubstr("at::empty|"), "attend|C:/work/model.py|20|python",
                  "<module>|train.py|3|python"));
  EXPECT_THAT(findings(), ElementsAre("not_read|1"));
}

TEST_F(MemorySnapshot, TellsWhatWasLiveWhenMemoryRanOut) {
  save(memory_snapshot());
  const nlohmann::json report = report_json({path});
  EXPECT_THAT(fields_of(report["memory_failures"],
                        {"at_ns", "wanted_bytes", "live_bytes", "reserved_bytes", "free_bytes"}),
              ElementsAre("5000|900|1900|3000|50"));
  EXPECT_THAT(fields_of(report["memory_functions"], {"name", "at_failure_bytes"}),
              ElementsAre("attend|1500", "load_weights|300"));
  EXPECT_THAT(fields_of(report["diagnosis"], {"cause", "function", "line"}),
              ElementsAre("out_of_memory|project|31"));
  EXPECT_THAT(run({skein_path(), "report", path, "--section", "all"}).out,
              AllOf(HasSubstr("Live when memory ran out"), HasSubstr("expandable_segments")));
}

TEST_F(MemorySnapshot, ReadsEachOfPythonsProtocols) {
  REQUIRE_PROGRAM("python3");
  for (const char* protocol : {"2", "3", "4", "5"}) {
    const Outcome python = run({"python3", "-c", R"(
import pickle, sys
frames = [{"name": "f", "filename": "a.py", "line": 70000}]
blocks = [{"size": 512, "state": "active_allocated", "history": [{"frames": frames}]} for _ in range(2500)]
segment = {"device": 1, "address": 2**47, "total_size": 2**33, "blocks": blocks, "pool": (0, -1.5, None, True)}
pickle.dump({"segments": [segment]}, open(sys.argv[1], "wb"), int(sys.argv[2])))",
                                path, protocol});
    ASSERT_EQ(python.err, "");
    EXPECT_THAT(ask("select pool, count(*), sum(bytes), line from allocations join stacks using "
                    "(stack_id)"),
                ElementsAre("GPU 1|2500|1280000|70000"));
    EXPECT_THAT(findings(), ElementsAre("no_timestamps|1"));
  }
}

TEST_F(MemorySnapshot, RefusesAPickleThatNamesCode) {
  const std::string witness = scratch / "witness";
  save("\x80\x02}X\x08" + std::string(3, '\0') + "segmentscos\nmkdir\n(V" + witness + "\ntRs.");
  EXPECT_THAT(refusal(), HasSubstr("names Python code, which is never run"));
  EXPECT_FALSE(std::filesystem::exists(witness));
}

TEST_F(MemorySnapshot, RefusesACutFileAndOtherPickles) {
  save(memory_snapshot().substr(0, 300));
  EXPECT_THAT(refusal(), HasSubstr("it ends too early"));
  save("\x80\x04].");
  EXPECT_THAT(refusal(), HasSubstr("no memory snapshot"));
}

TEST_F(MemorySnapshot, ARealOneHasItsTrueTotals) {
  REQUIRE_CORPUS();
  path = in_corpus("torch-memory/training-step.pickle.gz");
  EXPECT_THAT(fields_of(report_json({path})["memory_pools"], {"blocks", "allocated_bytes"}),
              ElementsAre("1721|58890300607"));
  EXPECT_THAT(ask("select cast(max(value) as integer) from counters where name like 'reserved%'"),
              ElementsAre("14180941824"));
}

}  // namespace
}  // namespace skein::test
