#include <filesystem>
#include "model/phases.hpp"
#include "requests/support.hpp"
#include "support/scripted.hpp"

namespace skein::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;

Words scenario(const std::string& name) {
  return {program_path("requests_program"), name};
}

TEST(RequestApi, AFamilyWithGivenTimesAndBatches) {
  const auto [outcome, trace] = record(scenario("family"));
  EXPECT_EQ(outcome.out, "1 2 1 0");
  ASSERT_THAT(request_lines(trace),
              ElementsAre("1 whole v3 'caller': HTTP_RECV_START PARSED REQUEST_START REQUEST_END",
                          "2 step v1 'renamed' <1 cancelled: QUEUE_START"));
  EXPECT_EQ(trace.count_of("bad_time"), 1);
  const Request& parent = trace.events.requests[0];
  const Request& child = trace.events.requests[1];
  EXPECT_EQ(parent.activities[1].time - parent.activities[0].time, 1000);
  EXPECT_GE(parent.duration, 4 * ms);
  EXPECT_EQ(child.parent_id, parent.id);
  EXPECT_EQ(trace_id_of(child), trace_id_of(parent));
  EXPECT_EQ(child.parent_span, parent.span);

  EXPECT_EQ(child.batches, 2);
  EXPECT_EQ(trace.zones_named("batch").size(), 2);
  const RequestBatch& second = trace.events.request_batches.at(1);
  EXPECT_EQ(second.name, "decode");
  ASSERT_EQ(second.members.size(), 2);
  EXPECT_EQ(second.members[0].number, 2);
  EXPECT_EQ(second.members[0].weight, 2);
  EXPECT_EQ(second.members[1].number, std::nullopt);
}

TEST(RequestApi, CallbacksFireWithOrWithoutARecording) {
  const std::string expected =
      "1 QUEUE_START at 42\n2 OWN\nrelease child\nrelease m!\n"
      "release child\nTENSOR_BACKEND_INPUT x\nrelease m!\n";
  EXPECT_EQ(run(scenario("callbacks")).out, expected);
  EXPECT_EQ(record(scenario("callbacks")).outcome.out, expected);
}

TEST(RequestApi, FromC) {
  const auto [outcome, trace] = record({program_path("requests_program_c")});
  EXPECT_EQ(outcome.out, "c 1 QUEUE_START 1 user\nc 10 OWN 1 user\n");
  EXPECT_THAT(request_lines(trace),
              ElementsAre("1 c v2: QUEUE_START OWN TENSOR_QUEUE_INPUT(name=x dtype=INT8 shape=3 "
                          "bytes=3 memory=CPU device=0)"));
  EXPECT_EQ(trace.events.request_batches.at(0).members[0].weight, 5);
  EXPECT_EQ(trace.events.request_batches.at(1).members[1].weight, 7);
}

TEST(RequestApi, CompiledOutItNeedsNoLibraryAndRecordsNothing) {
  const auto [outcome, trace] = record({program_path("requests_program_disabled"), "family"});
  EXPECT_EQ(outcome.out, "0 0 0 0");
  EXPECT_THAT(request_lines(trace), IsEmpty());
  const Outcome from_c = run({program_path("requests_program_c_disabled")});
  EXPECT_EQ(from_c.status, 0);
  EXPECT_EQ(from_c.out, "");
}

TEST(RequestApi, TensorContentsAreOffThenCappedAndNeverReadFromADevice) {
  const auto line_with = [](const Words& options) {
    return request_lines(record(scenario("tensors"), options).trace).at(0);
  };
  const std::string host =
      "1 m v1: TENSOR_QUEUE_INPUT(name=host dtype=FP32 shape=2,2 bytes=16 memory=CPU_PINNED "
      "device=0";
  const std::string device =
      ") TENSOR_BACKEND_OUTPUT(name=device dtype=FP16 shape=2 bytes=4096 memory=GPU device=3)";
  EXPECT_EQ(line_with({}), "1 m v1:");
  EXPECT_EQ(line_with({"--requests", "tensors"}), host + device);
  EXPECT_EQ(line_with({"--requests", "tensors=10"}), host + " data=1.5,-2 truncated=true" + device);
  EXPECT_EQ(line_with({"--requests", "tensors=1K"}), host + " data=1.5,-2,3,4" + device);
}

TEST(RequestApi, SamplingByRateAndCountForOneModelOrAll) {
  EXPECT_EQ(record(scenario("sampling")).outcome.out, "..x..x....\nxxxxxxxxxx\n3 0\n..........\n");
}

TEST(RequestApi, ALargeRateStillTakesEachNthRequest) {
  const Scratch scratch;
  Child child(recording(scratch / "t.skein", scenario("serve"), {"--requests", "rate=500"}));
  for (int number = 1; number <= 1700; ++number) child.send("m" + std::to_string(number) + "\n");
  child.wait();
  EXPECT_THAT(request_lines(load_trace(scratch / "t.skein")),
              ElementsAre("1 m500 v1:", "2 m1000 v1:", "3 m1500 v1:"));
}

TEST(RequestApi, OffStaysOffWhateverElseTheRuleSays) {
  const Scratch scratch;
  Child child(recording(scratch / "t.skein", scenario("serve"),
                        {"--requests", "off,tensors", "--requests", "model=a"}));
  child.send("a\nb\n");
  child.wait();
  EXPECT_THAT(request_lines(load_trace(scratch / "t.skein")), ElementsAre("1 a v1:"));
}

TEST(RequestApi, CtlChangesTheSamplingOfARunningProgram) {
  const Scratch scratch;
  const std::string path = scratch / "t.skein";
  Child child(recording(path, scenario("serve"), {"--requests", "off", "--requests", "model=a"}));
  child.send("a\nb\nfirst\n");
  child.await_output("first");
  EXPECT_EQ(run({skein_path(), "ctl", path, "requests", "model=b,count=1"}).status, 0);
  EXPECT_EQ(run({skein_path(), "ctl", path, "requests", "model=a,default"}).status, 0);
  EXPECT_THAT(run({skein_path(), "ctl", path, "requests", "rate=x"}).err, HasSubstr("'rate=x'"));
  child.send("a\nb\nb\n");
  child.wait();
  EXPECT_THAT(request_lines(load_trace(path)), ElementsAre("1 a v1:", "2 b v1:"));
}

TEST(RequestApi, ASampledTraceparentForcesTracingAndIsPassedOn) {
  const Scratch scratch;
  Child child(recording(scratch / "t.skein", scenario("serve"), {"--requests", "rate=0"}));
  const std::string id = "4bf92f3577b34da6a3ce929d0e0e4736";
  const std::string rest = "-" + id + "-00f067aa0ba902b7-";
  child.send("good 00" + rest + "01\nlater 01" + rest + "01-more\nunsampled 00" + rest +
             "00\nlong 00" + rest + "01-more\nversion ff" + rest + "01\nzero 00-" +
             std::string(32, '0') + "-00f067aa0ba902b7-01\nshort 00-4b\nnone\n");
  const std::string passed_on = "00-" + id + "-[0-9a-f]{16}-01 ";
  EXPECT_THAT(lines_of(child.wait().out),
              ElementsAre(MatchesRegex(passed_on + "good"), MatchesRegex(passed_on + "later"),
                          "- unsampled", "- long", "- version", "- zero", "- short", "- none"));
  const Trace trace = load_trace(scratch / "t.skein");
  EXPECT_EQ(trace_id_of(trace.events.requests.at(0)), id);
  EXPECT_EQ(trace.events.requests[0].parent_span, 0x00f067aa0ba902b7);
}

TEST(RequestApi, TheTriggerGoesByTheLatencyOfTheReport) {
  const Scratch scratch;
  run(recording(scratch / "t.skein", scenario("slow"), {"--slow-request", "lingering=5ms"}));
  EXPECT_FALSE(std::filesystem::exists(scratch / "t.1.skein"));
  run(recording(scratch / "t.skein", scenario("slow"), {"--slow-request", "5ms"}));
  EXPECT_THAT(load_trace(scratch / "t.1.skein").finding_lines(),
              testing::Contains(HasSubstr("request 2 of 'late' took 7.00 ms")));
}

TEST(RequestApi, AParentCanBeNamedByItsId) {
  const Trace trace = record(scenario("slow")).trace;
  const std::vector<Request>& requests = trace.events.requests;
  EXPECT_EQ(requests.at(1).parent_id, requests.at(0).id);
  EXPECT_EQ(trace_id_of(requests[1]), trace_id_of(requests[0]));
}

TEST(RequestApi, ARequestInFlightAtAKillIsKnownAsFarAsItGot) {
  const Trace trace = record(scenario("killed")).trace;
  EXPECT_THAT(request_lines(trace), ElementsAre("1 m v1 unfinished: REQUEST_START QUEUE_START"));
  EXPECT_EQ(trace.count_of("unfinished_requests"), 1);
}

}  // namespace
}  // namespace skein::test
