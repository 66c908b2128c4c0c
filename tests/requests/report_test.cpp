#include "requests/support.hpp"

namespace skein::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class RequestReport : public testing::Test {
 protected:
  Words saved(Scene scene) {
    scene.save(scratch / "t.skein");
    return {scratch / "t.skein"};
  }

  Scratch scratch;
};

// The nth waits n microseconds and computes for 1 ms, but the last ten wait 50 ms more.
Scene many_requests(Nanos count) {
  Scene scene;
  for (Nanos n = 1; n <= count; ++n) {
    const Nanos compute = n * ms + n * 1000 + (n > count - 10 ? 50 * ms : 0);
    scene.request("m", n * ms, compute, compute + ms);
  }
  return scene;
}

TEST_F(RequestReport, PercentilesAndHowTheSlowestDiffer) {
  const Words trace = saved(many_requests(1000));
  const nlohmann::json report = report_json(trace);
  const nlohmann::json& queue = report["requests"][0]["queue"];
  EXPECT_EQ(queue["p50_ns"], 500'000);
  EXPECT_EQ(queue["p95_ns"], 950'000);
  EXPECT_EQ(queue["p99_ns"], 990'000);
  EXPECT_EQ(queue["mean_ns"], 500'500 + 500'000);
  EXPECT_NEAR(queue["slowest_mean_ns"], 50'995'500, 1);
  EXPECT_NEAR(queue["middle_mean_ns"], 500'500, 1);
  EXPECT_EQ(report["slowest_requests"][0]["id"], 1000);
  EXPECT_EQ(report["slowest_requests"][99]["id"], 901);
  EXPECT_THAT(unwrapped(report_text(trace)),
              AllOf(HasSubstr("queue 1.00 ms 500 us 950 us 990 us 51.0 ms +50.5 ms"),
                    HasSubstr("50.5 ms longer than the median, 50.5 ms of it in queue."),
                    Not(HasSubstr("Too few"))));
}

TEST_F(RequestReport, ALongTailLeadsTheDiagnosis) {
  const nlohmann::json causes = report_json(saved(many_requests(1000)))["diagnosis"];
  ASSERT_EQ(causes.size(), 1);
  EXPECT_EQ(causes[0]["cause"], "slow_requests");
  EXPECT_EQ(causes[0]["subject"], "queue");
  EXPECT_EQ(causes[0]["section"], "requests");
  EXPECT_EQ(causes[0]["count"], 10);
  EXPECT_NEAR(causes[0]["time_ns"], 50'495'000, 2);
  Scene even;
  for (Nanos n = 1; n <= 200; ++n) even.request("m", n * ms, n * ms + n * 1000, (n + 1) * ms);
  EXPECT_THAT(report_json(saved(std::move(even)))["diagnosis"], testing::IsEmpty());
}

TEST_F(RequestReport, ListsFiveOfTheSlowestOrAsManyAsAskedFor) {
  const Words trace = saved(many_requests(1000));
  const auto ends_with_request = [](int id) {
    return AllOf(HasSubstr(" " + std::to_string(id) + " m "),
                 Not(HasSubstr(" " + std::to_string(id - 1) + " m ")));
  };
  EXPECT_THAT(unwrapped(report_text(trace + Words{"--section", "requests"})),
              ends_with_request(996));
  EXPECT_THAT(unwrapped(report_text(trace + Words{"--rows", "2"})), ends_with_request(999));
  EXPECT_THAT(unwrapped(report_text(trace + Words{"--rows", "30"})), ends_with_request(971));
  EXPECT_THAT(unwrapped(report_text(trace + Words{"--rows", "0"})), ends_with_request(901));
}

TEST_F(RequestReport, ANameChoosesTheModel) {
  Scene scene;
  scene.request("bert", ms, 2 * ms, 3 * ms);
  scene.request("resnet", ms, 2 * ms, 3 * ms);
  EXPECT_THAT(report_text(saved(std::move(scene)) + Words{"--name", "bert"}),
              AllOf(HasSubstr("Requests to bert"), Not(HasSubstr("resnet"))));
}

TEST_F(RequestReport, WarnsOfTooFewSamples) {
  EXPECT_THAT(unwrapped(report_text(saved(many_requests(150)))),
              HasSubstr("Too few samples: p99 and the slowest 1% rest on 2 requests"));
}

TEST_F(RequestReport, StreamsCancelledRequestsAndPhasesThatOverlap) {
  Scene scene;
  scene.request("llm", {{"GRPC_WAITREAD_START", 0},
                        {"GRPC_WAITREAD_END", 100},
                        {"REQUEST_START", 100},
                        {"INFER_RESPONSE_COMPLETE", 130},
                        {"INFER_RESPONSE_COMPLETE", 140},
                        {"INFER_RESPONSE_COMPLETE", 170},
                        {"GRPC_SEND_START", 160},
                        {"GRPC_SEND_END", 190},
                        {"REQUEST_END", 180}});
  scene.cancel(scene.request("llm", {{"GRPC_WAITREAD_END", 1}, {"QUEUE_START", 999}}));
  const nlohmann::json row = report_json(saved(std::move(scene)))["requests"].at(0);
  EXPECT_EQ(row["protocol"], "gRPC");
  EXPECT_EQ(row["count"], 1);
  EXPECT_EQ(row["cancelled"], 1);
  EXPECT_EQ(row["latency"]["max_ns"], 90);
  EXPECT_EQ(row["first_response"]["p50_ns"], 30);
  EXPECT_EQ(row["between_responses"]["mean_ns"], 20);
  EXPECT_EQ(row["front_end_overhead"]["p50_ns"], -20);
}

TEST_F(RequestReport, AnEnsembleIsExplainedWithItsStepsAndMates) {
  const Words trace = saved(ensemble_scene());
  const std::string text = report_text(trace + Words{"--request", "1"});
  EXPECT_THAT(unwrapped(text), AllOf(HasSubstr("It took 31.0 ms, with 11.0 ms of GPU time."),
                                     HasSubstr("TOKENIZE 1.00 ms 1.00 ms"),
                                     HasSubstr("second v1 #4 12.0 ms 12.0 ms"),
                                     HasSubstr("first 3.00 ms 8.00 ms 2 8.00 ms 6.00 ms 3 "),
                                     HasSubstr("4 TENSOR_BACKEND_INPUT x INT8 1,2 1,2")));
  EXPECT_EQ(report_text(trace + Words{"--request", "a \"caller\""}), text);
  EXPECT_EQ(report_text(trace + Words{"--request", "10:1"}), text);
  const std::string trace_id = report_json(trace + Words{"--request", "4"})["steps"][0]["trace_id"];
  EXPECT_EQ(report_text(trace + Words{"--request", trace_id}), text);
}

TEST_F(RequestReport, TellsWhatARequestWaitedBehindAndWhatSharedItsGpu) {
  Scene scene;
  for (Nanos n = 0; n < 5; ++n) scene.request("m", n, n + 10, n + 20);
  scene.serve("m", {{scene.request("m", ms, ms, 91 * ms), 1}}, ms, 91 * ms);
  scene.serve("m", {{scene.request("m", 11 * ms, 91 * ms, 93 * ms), 1}}, 91 * ms, 93 * ms);
  scene.kernel(92 * ms, 99 * ms, "stranger", 0, 2);
  const Words trace = saved(std::move(scene));
  EXPECT_THAT(unwrapped(report_text(trace + Words{"--request", "7"})),
              AllOf(HasSubstr("lost the most in queue: 80.0 ms against a median of 10 ns. For 80.0 "
                              "ms of that it was behind a batch of m (requests: 6)."),
                    HasSubstr("stranger kernel 1 1.00 ms")));
  const nlohmann::json story = report_json(trace + Words{"--request", "6"});
  EXPECT_EQ(story["cause"]["phase"], "compute");
  EXPECT_EQ(story["gpu_ops"][0]["time_ns"], 90 * ms);
  EXPECT_TRUE(story["waited_behind"].empty());
}

TEST_F(RequestReport, TellsWhatRanBetweenTwoStepsOfDecoding) {
  Scene scene;
  for (Nanos n = 0; n < 5; ++n) scene.request("llm", n, n, n + 20);
  const EventId decoding = scene.request("llm", ms, ms, 90 * ms);
  scene.serve("llm", {{decoding, 1}}, ms, 2 * ms);
  scene.serve("llm", {{scene.request("llm", 2 * ms, 2 * ms, 88 * ms), 1}}, 2 * ms, 88 * ms);
  scene.serve("llm", {{decoding, 1}}, 88 * ms, 89 * ms);
  scene.serve("llm", {{0, 1}}, 89 * ms, 95 * ms);
  const Words asked = saved(std::move(scene)) + Words{"--request", "6"};
  EXPECT_THAT(unwrapped(report_text(asked)),
              HasSubstr("For 86.0 ms of that it was behind a batch of llm (requests: 7)."));
  EXPECT_EQ(report_json(asked)["waited_behind"].size(), 1);
}

TEST_F(RequestReport, AnIdThatMeansNoneOrSeveralIsRefused) {
  const Words trace = saved(ensemble_scene());
  const Outcome none = run(Words{skein_path(), "report", "--request", "99"} + trace);
  EXPECT_EQ(none.status, 2);
  EXPECT_THAT(none.err, HasSubstr("no request is called '99'"));
  Scene other;
  other.request("other", 1001, 1002, 1003);
  other.save(scratch / "other.skein");
  EXPECT_THAT(
      run(Words{skein_path(), "report", "--request", "1", scratch / "other.skein"} + trace).err,
      HasSubstr("several requests are called '1'"));
}

TEST_F(RequestReport, NamesStayTextAndLinesFit) {
  Scene scene;
  const std::string name = "\033[31m" + std::string(300, 'x');
  scene.serve(name, {{scene.request(name, 0, 5, 9), 1}}, 5, 9);
  const Words trace = saved(std::move(scene));
  for (const std::string& line :
       lines_of(report_text(trace) + report_text(trace + Words{"--request", "1"}))) {
    EXPECT_LE(line.size(), 120) << line;
    EXPECT_THAT(line, Not(HasSubstr("\033")));
  }
}

}  // namespace
}  // namespace skein::test
