#include <fmt/core.h>
#include <filesystem>

#include "requests/support.hpp"

namespace skein::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

std::string head(int id, const std::string& model) {
  return fmt::format(R"({{"id":{},"model_name":"{}","model_version":1}})", id, model);
}

std::string stamp(int id, const std::string& name, Nanos time) {
  return fmt::format(R"({{"id":{},"timestamps":[{{"name":"{}","ns":{}}}]}})", id, name, time);
}

std::string computing(int id, const std::string& model, Nanos start, Nanos end) {
  return head(id, model) + "," + stamp(id, "COMPUTE_START", start) + "," +
         stamp(id, "COMPUTE_END", end) + "," + stamp(id, "REQUEST_START", start) + "," +
         stamp(id, "REQUEST_END", end);
}

TEST(Triton, TheCorpusGivesTheFiguresOfTritonsOwnSummary) {
  REQUIRE_CORPUS();
  const nlohmann::json row =
      report_json({in_corpus("triton/guide-http.json"), "--strict"})["requests"].at(0);
  const Words phases = {"latency", "receive",
                        "send",    "front_end_overhead",
                        "handler", "handler_overhead",
                        "queue",   "compute",
                        "input",   "infer",
                        "output"};
  auto phase = phases.begin();
  for (const std::string& line : lines_of(read_file(in_corpus("triton/guide-http.summary.txt")))) {
    if (!line.ends_with("us")) continue;
    ASSERT_NE(phase, phases.end());
    EXPECT_NEAR(row[*phase++]["mean_ns"], std::stod(line.substr(line.find(':') + 1)) * 1000, 0.01)
        << line;
  }
  EXPECT_EQ(phase, phases.end());
  EXPECT_THAT(
      request_lines(load_trace(in_corpus("triton/guide-tensor.json"))),
      ElementsAre(
          "1  v-1 unfinished: TENSOR_QUEUE_INPUT(name=input data=0.1,0.1,0.1,... shape=1,16 "
          "dtype=FP32)"));
}

TEST(Triton, RecordsInAnyOrderAndAFileThatWasNeverClosed) {
  const std::string text = "[" + stamp(1, "HTTP_RECV_START", 5) +
                           R"(,{"id":2,"model_name":"b","model_version":-1,"parent_id":1},)" +
                           stamp(2, "REQUEST_END", 8) + "," + stamp(2, "REQUEST_START", 7) + "," +
                           head(1, "a") + "," + stamp(1, "REQUEST_START", 6);
  for (const std::string ending : {"]", "", R"(,{"id":1,"timest)"}) {
    const Trace trace = load_text(text + ending);
    EXPECT_THAT(request_lines(trace, true),
                ElementsAre("1 a v1 unfinished: HTTP_RECV_START@5 REQUEST_START@6",
                            "2 b v-1 <1: REQUEST_START@7 REQUEST_END@8"));
    EXPECT_EQ(trace.count_of("cut_short"), ending == "]" ? 0 : 1);
  }
}

TEST(Triton, RotatedFilesAreNamedTogetherOrJoined) {
  const Scratch scratch;
  const std::string first = "[" + computing(1, "m", 10, 20) + "]";
  const std::string second = "[" + computing(2, "m", 30, 60) + "]";
  write_file(scratch / "t.json.0", first);
  write_file(scratch / "t.json.1", second);
  write_file(scratch / "t.json.2", "[]");
  write_file(scratch / "joined", first + second);
  for (const Words& files :
       {Words{scratch / "t.json.0", scratch / "t.json.1", scratch / "t.json.2"},
        Words{scratch / "joined"}}) {
    const nlohmann::json report = report_json(files + Words{"--strict"});
    EXPECT_EQ(report["requests"][0]["compute"]["mean_ns"], 20);
    EXPECT_EQ(report["trace"]["duration_ns"], 50);
  }
}

TEST(Triton, OldNamesUnescapedTextAndRecordsThatAreNone) {
  const Trace trace = load_text(
      R"([{"model_name":"old","model_version":1,"timestamps":[{"name":"request handler start","ns":1},)"
      R"({"name":"queue start","ns":2},{"name":"request handler end","ns":3},{"name":"x"}]},)"
      "{\"id\":7,\"activity\":\"TENSOR_QUEUE_INPUT\",\"tensor\":{\"name\":\"t\",\"data\":\"\x01,\\,"
      "\xff\"}},"
      R"({"id":-4,"timestamps":[]},{"id":7}])");
  EXPECT_THAT(request_lines(trace),
              ElementsAre("1 old v1: REQUEST_START QUEUE_START REQUEST_END",
                          "7  v-1 unfinished: TENSOR_QUEUE_INPUT(name=t data=\x01,\\,\\xff)"));
  EXPECT_EQ(trace.count_of("skipped_events"), 3);
}

TEST(Triton, AnExportReadsBackAlikeAndIsJson) {
  const Scratch scratch;
  ensemble_scene().save(scratch / "t.skein");
  EXPECT_THAT(convert(scratch / "t.skein", scratch / "t.json", "triton").all(), IsEmpty());
  EXPECT_EQ(request_lines(load_trace(scratch / "t.json"), true),
            request_lines(load_trace(scratch / "t.skein"), true));
  EXPECT_EQ(nlohmann::json::parse(read_file(scratch / "t.json"))[0].dump(),
            R"({"id":1,"model_name":"whole","model_version":1,"request_id":"a \"caller\""})");

  random_sketch(1).save(scratch / "none.skein");
  const Outcome outcome = run(
      {skein_path(), "export", scratch / "none.skein", "--format", "triton", "-o", scratch / "no"});
  EXPECT_THAT(outcome.err, HasSubstr("has no requests"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "no"));
}

TEST(Triton, BatchesAreInferredAndWhatIsAmbiguousIsLeft) {
  const Scratch scratch;
  Sketch stock;
  stock.kernel(110, 130, "only a's", stock.zone(105, 106, "launch"));
  stock.kernel(160, 167, "either's", stock.zone(155, 156, "launch"));
  stock.kernel(300, 340, "only b's, but late", stock.zone(210, 211, "launch"));
  stock.kernel(400, 401, "no one's", stock.zone(390, 391, "launch"));
  stock.save(scratch / "t.skein");
  write_file(scratch / "t.json", "[" + computing(1, "a", 100, 200) + "," +
                                     computing(2, "b", 150, 250) + "," +
                                     computing(3, "a", 100, 200) + "]");
  const Words files = {scratch / "t.json", scratch / "t.skein"};
  const Trace trace = load_traces(files);
  EXPECT_THAT(gpu_times(trace), ElementsAre(Pair(1, 10), Pair(2, 40), Pair(3, 10)));
  EXPECT_EQ(trace.count_of("ambiguous_batch"), 1);
  EXPECT_THAT(
      unwrapped(report_text(files + Words{"--section", "requests"})),
      testing::AllOf(HasSubstr("GPU time of requests, inferred"), HasSubstr("unattributed 8 ns")));
}

TEST(Triton, AThreadThatKeepsToOneModelSettlesWhatIsAmbiguous) {
  const Scratch scratch;
  Sketch stock;
  std::string log = "[";
  for (int i = 0; i < 20; ++i) {
    const Nanos at = Nanos{1000} * (i + 1);
    log += computing(2 * i + 1, "a", at, at + 200) + "," +
           computing(2 * i + 2, "b", at + 100, at + 300) + ",";
    // The first thread launches only while `a` computes. The second works for both.
    for (const Nanos delay : {50, 150})
      stock.kernel(at + delay, at + delay + 1, "a",
                   stock.zone(at + delay, at + delay, "launch", 1));
    for (const Nanos delay : {60, 160, 260})
      stock.kernel(at + delay, at + delay + 10, "any",
                   stock.zone(at + delay, at + delay, "launch", 2));
  }
  stock.save(scratch / "t.skein");
  write_file(scratch / "t.json", log + "]");
  const Trace trace = load_traces({scratch / "t.skein", scratch / "t.json"});
  EXPECT_EQ(gpu_times(trace)[1], 12);
  EXPECT_EQ(gpu_times(trace)[2], 10);
  EXPECT_EQ(trace.count_of("ambiguous_batch"), 20);
}

constexpr Nanos ms = 1'000'000;

// A stock server's two files.
class StockTriton : public testing::Test {
 protected:
  void launch(Nanos at, Nanos start, Nanos end, Key thread = 1) {
    stock.kernel(start, end, "work", stock.zone(at, at, "launch", thread));
  }

  Trace load() {
    stock.save(scratch / "t.skein");
    write_file(scratch / "t.json", log + "]");
    return load_traces({scratch / "t.skein", scratch / "t.json"});
  }

  Scratch scratch;
  Sketch stock;
  std::string log = "[";
};

// As TensorRT's backend does, it launches each batch while the GPU still has two before it.
TEST_F(StockTriton, APipelineIsToldApartByWhenItsWorkEnds) {
  Nanos free = 30 * ms;
  for (int i = 1; i <= 30; ++i) {
    const Nanos at = i * 10 * ms;
    const Nanos length = 9 * ms + i;
    launch(at + 1000, free, free + length);
    log += computing(i, "m", at, free + length + 50'000) + ",";
    free += 10 * ms;
  }
  const Trace trace = load();
  for (int i = 1; i <= 30; ++i) EXPECT_EQ(gpu_times(trace)[i], 9 * ms + i);
  EXPECT_EQ(trace.count_of("ambiguous_batch"), 0);
}

TEST_F(StockTriton, TwoInstancesOfAModelAreNoPipeline) {
  for (int i = 1; i <= 60; ++i) {
    const Nanos at = i * 5 * ms;
    for (Nanos step = ms / 2; step < 10 * ms; step += ms)
      launch(at + step, at + step, at + step + 1000, 1 + i % 2);
    log += computing(i, "m", at, at + 10 * ms) + ",";
  }
  const Trace trace = load();
  EXPECT_EQ(trace.count_of("ambiguous_batch"), 590);
}

TEST_F(StockTriton, AModelThatCallsAnotherLeavesItItsWork) {
  for (int i = 1; i <= 20; ++i) {
    const Nanos at = i * 10 * ms;
    log += computing(i, "script", at, at + 8 * ms) + "," +
           computing(100 + i, "net", at + 2 * ms, at + 6 * ms) +
           fmt::format(R"(,{{"id":{},"model_name":"net","parent_id":{}}},)", 100 + i, i);
    launch(at + ms, at + ms, at + ms + 5, 1);
    launch(at + 3 * ms, at + 3 * ms, at + 4 * ms, 2);
  }
  const Trace trace = load();
  EXPECT_EQ(gpu_times(trace)[107], ms);
  EXPECT_EQ(gpu_times(trace)[7], ms + 5);
  EXPECT_EQ(trace.count_of("ambiguous_batch"), 0);
}

// As on the vLLM backend, the compute phase is over long before the work is.
TEST_F(StockTriton, ADecoupledModelSharesItsWorkAmongRequestsInFlight) {
  log += computing(1, "llm", 10 * ms, 10 * ms + 500) + "," +
         stamp(1, "INFER_RESPONSE_COMPLETE", 40 * ms) + "," +
         computing(2, "llm", 20 * ms, 20 * ms + 500) + "," +
         stamp(2, "INFER_RESPONSE_COMPLETE", 30 * ms) + "," +
         stamp(2, "INFER_RESPONSE_COMPLETE", 60 * ms);
  for (Nanos at = 15 * ms; at < 70 * ms; at += 10 * ms) launch(at, at, at + 100);
  EXPECT_THAT(gpu_times(load()), ElementsAre(Pair(1, 200), Pair(2, 300)));
}

TEST_F(StockTriton, AFastModelThatIsAnsweredLateIsNotDecoupled) {
  for (int i = 1; i <= 10; ++i) {
    const Nanos at = i * ms;
    log += computing(i, "m", at, at + ms / 2) + "," +
           stamp(i, "INFER_RESPONSE_COMPLETE", at + 4 * ms) + ",";
    launch(at + 1, at + 1, at + 1 + i);
  }
  EXPECT_EQ(gpu_times(load())[7], 7);
}

TEST_F(StockTriton, SpansOfOneBatchMayEachHaveAClockOfTheirOwn) {
  constexpr Nanos date = 1'700'000'000'000 * ms;
  std::string spans;
  for (int id = 0; id < 12; ++id) {
    const Nanos start = date + id / 4 * 10 * ms + id % 4 * 37;
    spans += fmt::format(
        R"({}{{"traceId":"{:032x}","spanId":"{:016x}","name":"m","startTimeUnixNano":"{}",)"
        R"("endTimeUnixNano":"{}","attributes":[{{"key":"triton.model_name","value":{{"stringValue":"m"}}}}],)"
        R"("events":[{{"name":"COMPUTE_START","timeUnixNano":"{}"}},{{"name":"COMPUTE_END","timeUnixNano":"{}"}}]}})",
        id == 0 ? "" : ",", id + 1, id + 1, start, start + 5 * ms, start, start + 5 * ms);
  }
  const Trace trace =
      load_text(R"({"resourceSpans":[{"scopeSpans":[{"spans":[)" + spans + "]}]}]}");
  ASSERT_EQ(trace.events.request_batches.size(), 3);
}

}  // namespace
}  // namespace skein::test
