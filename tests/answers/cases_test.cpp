// Small inputs from which a right count once led to a wrong figure. Each file of tests/cases stands
// for a kind of fault, and has variations of that kind beside it here.
#include <fmt/core.h>

#include "answers/support.hpp"
#include "io/formats.hpp"
#include "support/scripted.hpp"

namespace skein::test {
namespace {

using namespace testing;

class Cases : public Test {
 protected:
  static std::string path_of(const std::string& name) {
    return in_source("tests/cases/" + name + ".json");
  }

  std::string saved(const std::string& text) {
    std::string path = scratch / std::to_string(++files);
    write_file(path, text);
    return path;
  }

  // The case, with the first occurrence of one text replaced by another.
  std::string varied(const std::string& name, std::string_view from, std::string_view to) {
    std::string text = read_file(path_of(name));
    return saved(text.replace(text.find(from), from.size(), to));
  }

  static Rows findings_of(const std::string& path) {
    return fields_of(report_json({path})["findings"], {"kind", "count"});
  }
  static int strict_status(const Words& paths) {
    return run(Words{skein_path(), "report", "--strict"} + paths).status;
  }

  Scratch scratch;
  int files = 0;
};

TEST_F(Cases, AKernelWhoseTimeCannotBeTrueIsInNoFigure) {
  for (const char* time : {"0", "1", "-5", "4999000000000", "5099000000000", "999999999999999",
                           "null", "18446744073709551"}) {
    SCOPED_TRACE(time);
    const nlohmann::json report = report_json(
        {varied("kernel-at-time-zero", R"("ts": 0,)", fmt::format(R"("ts": {},)", time))});
    EXPECT_EQ(report["trace"]["duration_ns"], 4 * ms);
    EXPECT_THAT(fields_of(report["devices"], {"operations", "span_ns", "unknown_ns"}),
                ElementsAre("3|3990000|1010000"));
    EXPECT_THAT(fields_of(report["findings"], {"kind", "count"}), ElementsAre("bad_time|1"));
    EXPECT_THAT(report["diagnosis"], IsEmpty());
  }
}

TEST_F(Cases, NorIsAnEventThatOutlastsAllOthersByFar) {
  const std::string kernel = varied("kernel-at-time-zero", R"("ts": 0, "dur": 990)",
                                    R"("ts": 5000000002010, "dur": 60000000)");
  EXPECT_EQ(report_json({kernel})["trace"]["duration_ns"], 4 * ms);
  for (const char* times :
       {R"(5000000000010, "dur": 5000000000101)", R"(10000000000010, "dur": 9)"}) {
    const std::string path = varied("child-ends-late", R"(5000000000010, "dur": 91)", times);
    EXPECT_EQ(report_json({path})["trace"]["duration_ns"], 100 * us);
    EXPECT_THAT(findings_of(path), ElementsAre("bad_time|1"));
  }
}

TEST_F(Cases, SoIsAHostEventAtTheTimeZero) {
  const std::string path = varied("child-ends-late", R"("ts": 5000000000020)", R"("ts": 0)");
  EXPECT_EQ(report_json({path})["trace"]["duration_ns"], 101 * us);
  EXPECT_THAT(findings_of(path), Contains("bad_time|1"));

  const std::string triton = saved(R"([{"id": 1, "model_name": "m", "model_version": 1},
    {"id": 1, "timestamps": [{"name": "REQUEST_START", "ns": 900000000000000},
      {"name": "COMPUTE_START", "ns": 0}, {"name": "REQUEST_END", "ns": 900000000005000}]}])");
  EXPECT_EQ(report_json({triton})["trace"]["duration_ns"], 5 * us);

  const std::string otlp = varied("otlp-under-batches", "1700000000005000000", "0");
  EXPECT_EQ(report_json({otlp})["trace"]["duration_ns"], 30 * ms);
}

TEST_F(Cases, ATraceMayBeginAtZeroAndAClockMayBeOffAsAWhole) {
  EXPECT_THAT(
      findings_of(saved(R"([{"ph": "X", "name": "main", "pid": 1, "tid": 1, "ts": 0, "dur": 9e8},
    {"ph": "X", "name": "end", "pid": 1, "tid": 1, "ts": 8.9e8, "dur": 5}])")),
      IsEmpty());
  EXPECT_THAT(findings_of(saved(R"([{"ph": "X", "name": "load", "ts": 0, "dur": 5},
    {"ph": "X", "name": "serve", "ts": 7.2e9, "dur": 5}, {"ph": "i", "name": "end", "ts": 7.2e9}])")),
              IsEmpty());
  const std::string skewed = varied("child-ends-late", "5000000000030", "4999000000030");
  EXPECT_EQ(report_json({skewed})["totals"]["gpu_ops"], 1);
}

TEST_F(Cases, RoundingDoesNotBreakTheTree) {
  const std::string tree =
      "select z.name, p.name parent from zones z left join zones p on p.id = z.parent_id order by "
      "z.start_ns, z.depth";
  for (const char* times : {R"(5000000000010, "dur": 91)", R"(5000000000010, "dur": 93)",
                            R"(4999999999999, "dur": 91)"}) {
    const std::string path = varied("child-ends-late", R"(5000000000010, "dur": 91)", times);
    EXPECT_THAT(ask_skein({path}, tree), ElementsAre("aten::linear|", "aten::addmm|aten::linear",
                                                     "cudaLaunchKernel|aten::addmm"));
    EXPECT_EQ(strict_status({path}), 0);
  }

  const std::string neighbours =
      saved(R"([{"ph": "X", "name": "a", "pid": 1, "tid": 1, "ts": 0, "dur": 51},
    {"ph": "X", "name": "in a", "pid": 1, "tid": 1, "ts": 20, "dur": 31},
    {"ph": "X", "name": "b", "pid": 1, "tid": 1, "ts": 50, "dur": 90}])");
  EXPECT_THAT(ask_skein({neighbours}, tree), ElementsAre("a|", "in a|a", "b|"));
}

TEST_F(Cases, AnOperatorKeepsItsPlaceBesideAnAnnotationThatOutlastsIt) {
  const std::string path = varied(
      "child-ends-late",
      R"("cpu_op", "name": "aten::addmm", "pid": 100, "tid": 100, "ts": 5000000000010, "dur": 91)",
      R"("user_annotation", "name": "nccl:all_reduce", "pid": 100, "tid": 100, "ts": 5000000000010, "dur": 900)");
  EXPECT_THAT(fields_of(report_json({path})["gpu_by_operator"], {"name"}),
              ElementsAre("aten::linear"));
}

TEST_F(Cases, CollectivesAreNotAllNccls) {
  const nlohmann::json report = report_json({path_of("collectives-outside-nccl")});
  EXPECT_THAT(fields_of(report["gpu_families"], {"name", "time_ns"}),
              ElementsAre("collective|600000", "gemm|400000"));
  EXPECT_EQ(report["devices"][0]["communication_ns"], 600 * us);
  EXPECT_THAT(report["summary"], Not(HasSubstr("no known family")));
  EXPECT_THAT(report_json({varied("collectives-outside-nccl", "bmm_", "mine")})["summary"],
              HasSubstr("40.0% is of no known family"));
}

TEST_F(Cases, MemoryFromBeforeTheTraceIsInItsPeak) {
  constexpr uint64_t older = uint64_t{8} << 30;
  const Words figures = {"peak_bytes", "older_bytes", "leaked_bytes", "live_bytes"};
  const std::string path = path_of("memory-before-profile");
  const std::string wanted = fmt::format("{}|{}|0|1048576", older + (2 << 20), older);
  EXPECT_THAT(fields_of(report_json({path})["memory_pools"], figures), ElementsAre(wanted));
  EXPECT_THAT(report_text({path}),
              AllOf(HasSubstr("8.00 GiB was allocated before"), Not(HasSubstr(" leaked  "))));
  for (const char* name : {"t.skein", "t.json", "t.pftrace", "t.db", "t.ctf"}) {
    convert(path, scratch / name);
    EXPECT_THAT(fields_of(report_json({scratch / name})["memory_pools"], figures),
                ElementsAre(wanted))
        << name;
  }

  // The first call frees a block of the older ones.
  const std::string freed =
      varied("memory-before-profile", R"(8590983168, "Bytes": 1048576, "Addr": 4096)",
             R"(8590983168, "Bytes": -4194304, "Addr": 64)");
  EXPECT_EQ(report_json({freed})["memory_pools"][0]["peak_bytes"],
            uint64_t{8590983168} + (4 << 20));
}

TEST_F(Cases, XlasStreamsAreGpuWork) {
  const std::string work =
      "select g.kind, g.dur_ns, g.bytes, z.name from gpu_ops g join zones z on z.id = launch_id "
      "order by g.start_ns";
  const std::string path = path_of("xla-gpu-streams");
  EXPECT_THAT(ask_skein({path}, work),
              ElementsAre("copy|20000|4096|MemcpyH2D", "kernel|100000|0|loop_add_fusion"));
  const nlohmann::json report = report_json({path});
  EXPECT_THAT(fields_of(report["devices"], {"name", "busy_ns"}), ElementsAre("GPU 0|120000"));
  EXPECT_EQ(report["totals"]["zones"], 2);
  EXPECT_THAT(fields_of(report["processes"], {"name"}), ElementsAre("/host:CPU"));
}

TEST_F(Cases, SoAreThoseOfTensorFlowsOldTimeline) {
  REQUIRE_CORPUS();
  EXPECT_THAT(ask_skein({in_corpus("chrome-json/ml/tensorflow1-timeline.json")},
                        "select kind, count(*) from gpu_ops group by 1"),
              ElementsAre("copy|2", "kernel|7"));
}

TEST_F(Cases, ANameInsideItselfCountsItsTimeOnce) {
  EXPECT_THAT(fields_of(report_json({path_of("recursive-zone")})["zones"],
                        {"count", "total_ns", "self_ns", "mean_ns"}),
              ElementsAre("5|1000000|1000000|960000"));

  // Also through another name, across batches, and beside another thread.
  Simulation program;
  program.begin(0, "visit");
  program.begin(10, "between");
  program.zone(20, 30, "visit");
  program.zone(5, 50, "visit", 2);
  program.next_parcel();
  program.zone(40, 60, "visit");
  program.end(70);
  program.end(100);
  program.zone(100, 110, "visit");
  EXPECT_THAT(fields_of(program.report()["zones"], {"name", "total_ns"}),
              ElementsAre("visit|155", "between|60"));
}

TEST_F(Cases, SoDoGpuLabelsThatOverlap) {
  Simulation program;
  for (const Nanos start : {0, 10, 20, 200})
    program.parcel().gpu_ranges.push_back(
        {program.new_id(), 1, GpuRangeKind::label, "frame", start, 100});
  EXPECT_THAT(fields_of(program.report()["gpu_ranges"], {"count", "total_ns", "mean_ns"}),
              ElementsAre("4|220|100"));
}

TEST_F(Cases, AFirstWaitIsNoStartUp) {
  const nlohmann::json report = report_json({path_of("first-read-blocks")});
  EXPECT_THAT(report["diagnosis"], IsEmpty());
  EXPECT_THAT(report["start_up"], IsEmpty());

  const std::string of_pytorch = saved(R"([
    {"ph": "X", "cat": "cpu_op", "name": "aten::nonzero", "ts": 0, "dur": 900000},
    {"ph": "X", "cat": "cpu_op", "name": "aten::nonzero", "ts": 910000, "dur": 90},
    {"ph": "X", "cat": "cpu_op", "name": "aten::nonzero", "ts": 920000, "dur": 90}])");
  EXPECT_THAT(report_json({of_pytorch})["start_up"], IsEmpty());
}

TEST_F(Cases, AFirstCallThatSamplesShowAtWorkIs) {
  for (const int samples : {5, 90}) {
    Simulation program;
    for (const Nanos time : {100 * ms, ms, ms}) program.work("load", time);
    const Thread thread = program.load().catalog.threads.at(1);
    for (int i = 0; i < samples; ++i)
      program.parcel().cpu_samples.push_back({thread.process, thread.tid, "", (i + 1) * ms, ms});
    EXPECT_THAT(fields_of(program.report()["diagnosis"], {"cause", "subject"}),
                ElementsAreArray(samples == 90 ? Rows{"start_up|load"} : Rows{}));
  }
}

TEST_F(Cases, ALongTraceStillHasItsStartUpAndSteps) {
  const Words calls = {"begin vkCreateComputePipelines", "sleep 20",
                       "end vkCreateComputePipelines"};
  for (const auto& [steps, key] :
       {std::pair(calls, "start_up"), {{"zones ProfilerStep#1 6"}, "steps"}}) {
    run(recording(scratch / key, scripted(Words{"spin 2100000"} + steps)));
    EXPECT_THAT(report_json({scratch / key})[key], SizeIs(1)) << key;
  }
}

TEST_F(Cases, OtlpComesInTheWrappersOfServices) {
  const std::string text = read_file(path_of("otlp-under-batches"));
  const std::string groups = nlohmann::json::parse(text)["batches"].dump();
  for (const std::string& path :
       {path_of("otlp-under-batches"),
        varied("otlp-under-batches", R"("kind": 2,)", R"("kind": 2.0,)"),
        saved(R"({"trace": {"resourceSpans": )" + groups + R"(}, "metrics": {}})"),
        saved(R"({"status": "ok", "result": [{"resource_spans": )" + groups + "}]}"),
        saved(groups)}) {
    EXPECT_THAT(
        ask_skein(
            {path},
            "select model, dur_ns from requests union all select name, dur_ns from async_zones"),
        ElementsAre("GET /cart|30000000", "load|10000000"))
        << read_file(path);
  }
}

TEST_F(Cases, TritonsFileMayBeginWithATensor) {
  const std::string path =
      saved(R"([{"tensor": {"name": "in", "data": "1"}, "activity": "TENSOR_QUEUE_INPUT", "id": 1},
    {"timestamps": [{"name": "REQUEST_START", "ns": 5}, {"name": "REQUEST_END", "ns": 25}], "id": 1},
    {"id": 1, "model_name": "m", "model_version": 1}])");
  EXPECT_THAT(ask_skein({path}, "select model from requests"), ElementsAre("m"));
}

TEST_F(Cases, ARepeatedKeyTakesItsLastValue) {
  EXPECT_THAT(
      ask_skein({varied("recursive-zone", "1000}", R"(1000, "args": {"a": 1, "b": 2, "a": 3}})")},
                "select key, value from args"),
      ElementsAre("a|3", "b|2"));
  run(recording(scratch / "t.skein", scripted({"repeated-key"})));
  EXPECT_THAT(ask_skein({scratch / "t.skein"}, "select key, value from args"),
              ElementsAre("a|3", "b|2", "a|3", "b|2"));
}

TEST_F(Cases, AFileThatIsNotUnderstoodIsRefused) {
  using namespace std::string_literals;
  // Perfetto's packets, but only the kernel's.
  const std::string packet = "\n\x08\n\4\x12\2\x08\5\x50\1"s;
  const Outcome ftrace = run({skein_path(), "report", saved(packet + packet)});
  EXPECT_EQ(ftrace.status, 2);
  EXPECT_THAT(ftrace.err, HasSubstr("ftrace"));
}

TEST_F(Cases, AFoldedStackHasALimit) {
  const auto stack_of = [&](size_t frames) {
    std::string line;
    while (line.size() < 2 * frames) line += "f;";
    line.back() = ' ';
    return saved(line + "7\n");
  };
  const nlohmann::json report = report_json({stack_of(80'000)});
  EXPECT_THAT(fields_of(report["zones"], {"total_ns"}), ElementsAre("7"));
  EXPECT_THAT(fields_of(report["findings"], {"kind", "count"}), Contains("too_deep|63616"));
  // Each batch states the open zones again, so many small batches would take quadratic time.
  size_t stated = 0;
  io::open_trace(stack_of(80'000))->read(Feed::Detail::all, [&](const Parcel& parcel, double) {
    stated += parcel.zones.size();
  });
  EXPECT_LT(stated, 2 * 80'000);
  EXPECT_THAT(run({skein_path(), "report", stack_of(1'000'000)}).err,
              HasSubstr("more than 100,000 frames"));
}

TEST_F(Cases, ATraceThatIsNamedWithItsCopyCountsOnce) {
  const std::string trace = scratch / "t.skein";
  run(recording(trace, scripted({"begin a", "kernel k a", "end a", "spin 50", "sleep 20",
                                 "snapshot", "spin 9"})));
  const std::string counts = "select count(*) from zones union all select count(*) from gpu_ops";
  for (const char* name : {"copy.skein", "t.json", "t.pftrace", "t.db", "t.ctf"}) {
    convert(trace, scratch / name);
    for (const Words& both : {Words{trace, scratch / name}, Words{scratch / name, trace}}) {
      EXPECT_THAT(ask_skein(both, counts), ElementsAre("60", "1")) << name;
      EXPECT_THAT(fields_of(report_json(both)["findings"], {"kind"}), Contains("duplicate_input"));
    }
  }
  const Outcome with_snapshot = run({skein_path(), "report", trace, scratch / "t.1.skein"});
  EXPECT_EQ(with_snapshot.status, 2);
  EXPECT_THAT(with_snapshot.err, HasSubstr("would count twice"));

  // The same times in another process are other events.
  const Words twins = {
      path_of("recursive-zone"),
      saved(run({"sed", R"(s/"pid": 1/"pid": 2/)", path_of("recursive-zone")}).out)};
  EXPECT_THAT(ask_skein(twins, counts), ElementsAre("10", "0"));
  const Words renamed = {path_of("recursive-zone"),
                         saved(run({"sed", "s/visit/leave/", path_of("recursive-zone")}).out)};
  EXPECT_THAT(ask_skein(renamed, counts), ElementsAre("10", "0"));
}

TEST_F(Cases, SoDoRequestsBesideAnyExportOfThem) {
  for (const char* name : {"r.otlp", "r.json", "r.skein"}) {
    convert(path_of("otlp-under-batches"), scratch / name);
    const nlohmann::json report = report_json({path_of("otlp-under-batches"), scratch / name});
    EXPECT_EQ(report["totals"]["requests"], 1) << name;
    EXPECT_EQ(report["totals"]["async_zones"], 1) << name;
  }
}

TEST_F(Cases, FoldedStacksMergeOnlyWithEachOther) {
  const Words both = {saved("main;parse 10\nmain;x 5\n"), saved("main;parse 10\nmain;y 5\n")};
  EXPECT_THAT(ask_skein(both, "select sum(self_ns) from zones"), ElementsAre("30"));
  EXPECT_THAT(run({skein_path(), "report", both[0], path_of("recursive-zone")}).err,
              HasSubstr("has no times"));
}

}  // namespace
}  // namespace skein::test
