#include "model/phases.hpp"
#include "requests/support.hpp"

namespace skein::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Otlp : public testing::Test {
 protected:
  Otlp() { ensemble_scene().save(scratch / "t.skein"); }

  std::string exported(const std::string& name) {
    convert(scratch / "t.skein", scratch / name, "otlp");
    return read_file(scratch / name);
  }

  Scratch scratch;
};

TEST_F(Otlp, BothEncodingsReadBackWithTimesAndParents) {
  const Trace original = load_trace(scratch / "t.skein");
  for (const char* name : {"t.otlp", "t.json"}) {
    const Trace trace = load_text(exported(name));
    EXPECT_THAT(trace.finding_lines(), IsEmpty());
    ASSERT_EQ(request_lines(trace, true), request_lines(original, true));
    EXPECT_THAT(trace.events.async_zones, IsEmpty());
    EXPECT_EQ(trace.catalog.info.unix_offset, original.catalog.info.unix_offset);
    EXPECT_EQ(trace.events.requests[1].parent_id, trace.events.requests[0].id);
    EXPECT_EQ(trace_id_of(trace.events.requests[1]), trace_id_of(original.events.requests[0]));
  }
}

TEST_F(Otlp, JsonHasTheShapeOfTheSpecification) {
  const nlohmann::json spans =
      nlohmann::json::parse(exported("t.json"))["resourceSpans"][0]["scopeSpans"][0]["spans"];
  const auto named = [&](const char* name) {
    return *std::ranges::find_if(spans, [&](const auto& span) { return span["name"] == name; });
  };
  EXPECT_THAT(named("whole")["traceId"], testing::MatchesRegex("[0-9a-f]{32}"));
  EXPECT_EQ(named("whole")["kind"], 2);
  EXPECT_EQ(named("whole")["startTimeUnixNano"], "1800000000001000000");
  EXPECT_EQ(named("second")["parentSpanId"], named("whole")["spanId"]);
  EXPECT_EQ(named("TOKENIZE")["parentSpanId"], named("whole")["spanId"]);
  EXPECT_EQ(named("second")["attributes"].back().dump(),
            R"({"key":"skein.gpu_ns","value":{"intValue":"5000000"}})");
}

TEST_F(Otlp, ACutAtAnyByteGivesTheSpansBeforeIt) {
  const std::string whole = exported("t.otlp");
  size_t requests = 0;
  for (size_t size = whole.size() / 2; size < whole.size(); size += 7) {
    const Trace trace = load_text(whole.substr(0, size));
    ASSERT_EQ(trace.count_of("cut_short"), 1) << size;
    ASSERT_GE(trace.events.requests.size(), requests);
    requests = trace.events.requests.size();
  }
  EXPECT_EQ(requests, 4);
}

TEST_F(Otlp, TheCollectorsFilesWithSizesOrLines) {
  const std::string message = exported("t.otlp");
  const std::string sized =
      std::string{0, 0, static_cast<char>(message.size() >> 8), static_cast<char>(message.size())} +
      message;
  const std::string json = exported("t.json");
  for (const std::string& twice : {sized + sized, json + json}) {
    const Trace trace = load_text(twice);
    EXPECT_EQ(trace.events.requests.size(), 4);
    EXPECT_THAT(trace.finding_lines(), ElementsAre(testing::HasSubstr("more than once")));
  }
}

TEST_F(Otlp, PartsOfATraceHaveEachRequestOnceAndWhole) {
  std::string parts;
  for (const char* edge : {"--to", "--from"}) {
    parts += run({skein_path(), "export", scratch / "t.skein", edge, "10ms", "--format", "otlp",
                  "-o", "-"})
                 .out;
  }
  const Trace trace = load_text(parts);
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
  EXPECT_EQ(request_lines(trace, true), request_lines(load_trace(scratch / "t.skein"), true));
}

TEST_F(Otlp, TritonsOwnSpansBecomeOneRequest) {
  const Trace trace = load_text(R"({"resourceSpans":[{"scopeSpans":[{"spans":[
    {"traceId":"0102030405060708090A0B0C0D0E0F10","spanId":"0000000000000003","kind":2,
     "parentSpanId":"0000000000000002","name":"compute","startTimeUnixNano":1030,"endTimeUnixNano":1040,
     "events":[{"name":"COMPUTE_START","timeUnixNano":"1030"},{"name":"COMPUTE_END","timeUnixNano":"1040"}]},
    {"trace_id":"AQIDBAUGBwgJCgsMDQ4PEA==","span_id":"AAAAAAAAAAI=","parent_span_id":"AAAAAAAAAAE=",
     "kind":"SPAN_KIND_SERVER","name":"m","start_time_unix_nano":"1020","end_time_unix_nano":"1050",
     "attributes":[{"key":"triton.model_name","value":{"stringValue":"m"}},
                   {"key":"triton.model_version","value":{"intValue":"2"}},
                   {"key":"triton.trace_id","value":{"intValue":17}}]},
    {"traceId":"0102030405060708090a0b0c0d0e0f10","spanId":"0000000000000001","kind":2,
     "name":"InferRequest","startTimeUnixNano":"1010","endTimeUnixNano":"1060",
     "events":[{"name":"HTTP_RECV_START","timeUnixNano":"1010"}]}]}],
    "resource":{"attributes":[{"key":"service.name","value":{"stringValue":"triton"}}]}}]})");
  EXPECT_THAT(request_lines(trace, true),
              ElementsAre("17 m v2: HTTP_RECV_START@-20 COMPUTE_START@0 COMPUTE_END@10"));
  EXPECT_EQ(trace.catalog.info.unix_offset, 1030);
  EXPECT_EQ(trace.catalog.processes.begin()->name, "triton");
}

TEST_F(Otlp, OtherServersSpansAreRequestsAndTheRestAsyncZones) {
  const Trace trace = load_text(R"({"resourceSpans":[{"scopeSpans":[{"spans":[
    {"traceId":"00000000000000000000000000000001","spanId":"0000000000000001","kind":2,
     "name":"POST /chat","startTimeUnixNano":"100","endTimeUnixNano":"190",
     "attributes":[{"key":"tags","value":{"arrayValue":{"values":[{"boolValue":true},{"doubleValue":0.5}]}}}]},
    {"traceId":"00000000000000000000000000000001","spanId":"0000000000000002","name":"query",
     "parentSpanId":"0000000000000001","startTimeUnixNano":"110","endTimeUnixNano":"120"},
    {"traceId":"00000000000000000000000000000001","spanId":"0000000000000003","name":"chat",
     "parentSpanId":"0000000000000002","startTimeUnixNano":"130","endTimeUnixNano":"180",
     "attributes":[{"key":"gen_ai.request.model","value":{"stringValue":"llm"}}]},
    {"spanId":"0000000000000004","name":"backwards","startTimeUnixNano":"9","endTimeUnixNano":"8"}]}]}]})");
  EXPECT_THAT(request_lines(trace),
              ElementsAre("1 POST /chat v-1: ATTRIBUTES(tags=true,0.5)", "2 llm v-1 <1:"));
  EXPECT_EQ(trace.events.requests[0].duration, 90);
  EXPECT_THAT(briefly(trace), ElementsAre(testing::StartsWith("async query 10+10 trace_id=")));
  EXPECT_EQ(trace.count_of("skipped_events"), 1);
}

}  // namespace
}  // namespace skein::test
