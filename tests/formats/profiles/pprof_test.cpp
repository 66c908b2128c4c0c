// pprof's format in both directions. Go's runtime writes the files, and its pprof is the judge.
#include <filesystem>
#include <regex>

#include "formats/profiles/support.hpp"
#include "formats/sampled_sketch.hpp"
#include "support/go.hpp"

namespace skein::test {
namespace {

using namespace testing;

class Pprof : public Profiles {
 protected:
  static Words go() { return {"env", "GOTOOLCHAIN=local", "CGO_ENABLED=0", go_tool()}; }

  // "function|flat|cumulative" for each function, in nanoseconds or bytes.
  static Rows ask_pprof(const std::string& path, const std::string& type) {
    const Outcome outcome =
        run(go() + Words{"tool", "pprof", "-top", "-symbolize=none", "-nodefraction=0",
                         "-sample_index=" + type, type.ends_with("_space") ? "-unit=B" : "-unit=ns",
                         path});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    const std::regex row(
        R"( *(\d+)\S* +\S+% +\S+% +(\d+)\S* +\S+% +(.*?)( \((partial-)?inline\))?)");
    Rows rows;
    for (const std::string& line : lines_of(outcome.out)) {
      if (std::smatch parts; std::regex_match(line, parts, row))
        rows.push_back(parts.str(3) + "|" + parts.str(1) + "|" + parts.str(2));
    }
    return rows;
  }

  static void expect_the_functions_of_pprof(const std::string& path) {
    EXPECT_THAT(fields_of(report_json({path})["functions"], {"name", "self_ns", "total_ns"}),
                AllOf(Not(IsEmpty()), UnorderedElementsAreArray(ask_pprof(path, "cpu"))));
  }

  std::string exported(const std::string& path) {
    const std::string copy = scratch / "copy.pprof";
    EXPECT_EQ(run({skein_path(), "export", path, "-o", copy}).status, 0);
    return copy;
  }

  std::string sketched() {
    sampled_sketch().save(scratch / "sketch.skein");
    return exported(scratch / "sketch.skein");
  }
};

TEST_F(Pprof, TheCorpusHasItsTotals) {
  REQUIRE_CORPUS();
  const std::string totals = "select sum(count), sum(period_ns) from samples";
  EXPECT_THAT(ask_skein({in_corpus("profiles/small.pprof")}, totals),
              ElementsAre("176|1760000000"));
  EXPECT_THAT(ask_skein({in_corpus("profiles/large.pprof")}, totals),
              ElementsAre("24029|240290000000"));
}

TEST_F(Pprof, AgreesWithGoOnEachKindOfProfile) {
  REQUIRE_GO();
  if (is_sanitized()) GTEST_SKIP() << "Go's tools are slow to build";
  const Outcome outcome = run(Words{"env", "-C", scratch.path()} + go() +
                              Words{"run", in_source("tests/formats/profiles/profiled.go")});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  expect_the_functions_of_pprof(scratch / "cpu.pprof");

  const std::string heap = scratch / "heap.pprof";
  EXPECT_THAT(ask_skein({heap},
                        "select function, sum(weight), sum(iif(free_ns is null, weight, 0)) from "
                        "allocations join stacks using (stack_id) where depth = 0 and "
                        "function like 'main.%' and bytes >= 65536 group by 1 order by 1"),
              ElementsAre("main.drop|524288|0", "main.keep|8388608|8388608"));
  const nlohmann::json pool = report_json({heap})["memory_pools"][0];
  EXPECT_FALSE(pool.contains("peak_bytes"));
  EXPECT_EQ(pool["leaked_bytes"], 0);

  for (const std::string kind : {"block", "mutex"}) {
    const nlohmann::json longest = report_json({scratch / (kind + ".pprof")})["waits"][0];
    EXPECT_EQ(longest["reason"], "lock") << kind;
    EXPECT_THAT(longest["file"].get<std::string>(), EndsWith("profiled.go")) << kind;
  }
  EXPECT_THAT(refusal_of({"report", scratch / "goroutine.pprof"}),
              HasSubstr("is a pprof profile of 'goroutine'"));

  // What Skein writes again is to Go what it was.
  for (const auto& [kind, type] : {std::pair("cpu", "cpu"), std::pair("heap", "alloc_space"),
                                   std::pair("heap", "inuse_space"), std::pair("block", "delay")}) {
    const std::string path = scratch / (std::string(kind) + ".pprof");
    EXPECT_THAT(ask_pprof(exported(path), type), UnorderedElementsAreArray(ask_pprof(path, type)))
        << type;
  }
}

TEST_F(Pprof, GoReadsTheSamplesWaitsAndZonesOfAnExport) {
  REQUIRE_GO();
  if (is_sanitized()) GTEST_SKIP() << "Go's tools are slow to build";
  const std::string path = sketched();
  EXPECT_THAT(
      ask_pprof(path, "cpu"),
      UnorderedElementsAre("parse|20000|20000", "main|0|21000", "flush|1000|1000", "save|0|1000",
                           "(not sampled)|30000|30000", "(no stack)|1000|1000"));
  EXPECT_THAT(ask_pprof(path, "delay"), Contains(StartsWith("flush|45000|")));
  EXPECT_THAT(ask_pprof(path, "zones"), ElementsAre("work|100000|100000"));
}

TEST_F(Pprof, AnExportReadsBackWithItsThreadsAndReasons) {
  const std::string path = sketched();
  const std::string original = scratch / "sketch.skein";
  for (const char* query :
       {"select thread_name, sum(count), sum(period_ns) from samples group by 1 order by 1",
        "select reason, sum(switches), sum(dur_ns) from cpu_waits group by 1 order by 1"})
    EXPECT_EQ(ask_skein({path}, query), ask_skein({original}, query));
  EXPECT_EQ(load_trace(path).count_of("not_read"), 1);  // the zones
}

TEST_F(Pprof, HasNoTimeline) {
  const std::string path = sketched();
  const nlohmann::json report = report_json({path});
  EXPECT_EQ(report["trace"]["duration_ns"], 0);
  EXPECT_THAT(report["diagnosis"], IsEmpty());
  EXPECT_THAT(run({skein_path(), "report", path}).out, StartsWith("No times, "));
  EXPECT_THAT(refusal_of({"report", path, "--to", "1us"}), HasSubstr("no times"));
  EXPECT_THAT(refusal_of({"export", path, "-o", scratch / "out.json"}), HasSubstr("no times"));
  EXPECT_THAT(refusal_of({"report", path, scratch / "sketch.skein"}), HasSubstr("no times"));
}

TEST_F(Pprof, AFileThatBreaksOffIsRefused) {
  const std::string whole = run({"gzip", "-cdf", sketched()}).out;
  EXPECT_THAT(refusal_of({"report", saved(whole.substr(0, whole.size() - 1))}),
              HasSubstr("breaks off"));
}

}  // namespace
}  // namespace skein::test
