// The spans of language-model servers, laid out as their sources make them.
#include <fmt/core.h>

#include "model/phases.hpp"
#include "requests/support.hpp"

namespace skein::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::IsEmpty;

// Times are in milliseconds. A span's trace is the hundreds of its id.
class ServerSpans : public testing::Test {
 protected:
  json& span(int id, int parent, const char* name, Nanos start, Nanos end,
             const json& values = json::object()) {
    json made = link(id);
    made.update({{"name", name},
                 {"parentSpanId", fmt::format("{:016x}", parent)},
                 {"startTimeUnixNano", date(start)},
                 {"endTimeUnixNano", date(end)}});
    for (const auto& [key, value] : values.items()) {
      const char* number = value.is_number_float() ? "doubleValue" : "intValue";
      made["attributes"].push_back(
          {{"key", key}, {"value", {{value.is_string() ? "stringValue" : number, value}}}});
    }
    return spans_.emplace_back(made);
  }
  static json link(int id) {
    return {{"traceId", fmt::format("{:032x}", id / 100)}, {"spanId", fmt::format("{:016x}", id)}};
  }
  static Nanos date(Nanos time) { return 1'800'000'000'000'000'000 + time * ms; }

  Trace load() {
    write_file(scratch_ / "spans.json",
               R"({"resourceSpans":[{"resource":{"attributes":[{"key":"service.name",
                   "value":{"stringValue":"llm"}}]},"scopeSpans":[{"spans":)" +
                   spans_.dump() + "}]}]}");
    return load_trace(scratch_ / "spans.json");
  }

  // Also checks that both of Skein's own exports read back the same.
  Trace loaded() {
    Trace trace = load();
    EXPECT_THAT(trace.finding_lines(), IsEmpty());
    for (const char* name : {"again.otlp", "again.json"}) {
      convert(scratch_ / "spans.json", scratch_ / name, "otlp");
      EXPECT_EQ(summaries(load_trace(scratch_ / name)), summaries(trace)) << name;
    }
    return trace;
  }

  static Words summaries(const Trace& trace) {
    Words lines;
    for (const Request& request : trace.events.requests) {
      const Phases phases(request);
      std::string line = fmt::format("{} '{}' {}/{}/{}", request.model, request.caller_id,
                                     phases.tokens.prompt.value_or(0),
                                     phases.tokens.cached.value_or(0), phases.tokens.output);
      for (const Phase phase : {Phase::queue, Phase::prefill, Phase::decode, Phase::preempted,
                                Phase::first_token, Phase::longest_stall}) {
        if (const std::optional<Nanos> length = phases[phase])
          line += fmt::format(" {}={}", name_of(phase), static_cast<double>(*length) / ms);
      }
      lines.push_back(line);
    }
    return lines;
  }

 private:
  Scratch scratch_;
  json spans_ = json::array();
};

TEST_F(ServerSpans, VllmGivesTotalsByEitherEngine) {
  json values = {{"gen_ai.request.id", "a"},
                 {"gen_ai.usage.prompt_tokens", 30},
                 {"gen_ai.usage.completion_tokens", 11},
                 {"gen_ai.latency.time_in_queue", 0.01},
                 {"gen_ai.latency.time_to_first_token", 0.04},
                 {"gen_ai.latency.e2e", 0.095}};
  span(101, 0, "llm_request", 0, 100, values)["kind"] = 2;
  values["gen_ai.latency.time_in_model_prefill"] = 0.025;
  values["gen_ai.latency.time_in_model_decode"] = 0.05;
  span(201, 0, "llm_request", 1, 101, values)["kind"] = 2;
  values["gen_ai.latency.time_to_first_token"] = 40.0;  // another server's milliseconds
  span(301, 0, "llm_request", 2, 102, values)["kind"] = 2;
  EXPECT_THAT(summaries(loaded()),
              ElementsAre("llm 'a' 30/0/11 queue=10 prefill=30 decode=55 first_token=40",
                          "llm 'a' 30/0/11 queue=10 prefill=25 decode=50 first_token=40",
                          "llm 'a' 30/0/0"));
}

TEST_F(ServerSpans, SglangGivesEachTokenAndItsRetractionsOnceForAllRanks) {
  span(101, 0, " Req abc", 0, 100,
       {{"rid", "abc"},
        {"gen_ai.response.model", "qwen"},
        {"gen_ai.usage.prompt_tokens", 9},
        {"gen_ai.usage.cached_tokens", 4},
        {"gen_ai.usage.completion_tokens", 4}});
  for (const int rank : {110, 130}) {
    span(rank, 101, "Scheduler [TP 0] (host:1 | pid:2)", 2, 99);
    span(rank + 1, rank, "prefill_waiting", 3, 10);
    span(rank + 2, rank, "prefill_forward", 10, 30)["links"] = json::array({link(rank + 1)});
    span(rank + 3, rank, "decode_forward", 30, 95)["events"] =
        json::array({{{"name", "retract"}, {"timeUnixNano", date(41)}}});
    span(rank + 4, rank + 3, "decode_loop", 30, 40);
    span(rank + 5, rank + 3, "prefill_forward", 61, 80);
    span(rank + 6, rank + 3, "decode_loop", 80, 90);
    span(rank + 7, rank + 3, "decode_loop", 90, 95);  // one too many
  }
  // At a low trace level.
  span(201, 0, " Req def", 1, 100, {{"rid", "def"}, {"gen_ai.usage.completion_tokens", 50}});
  span(202, 201, "Scheduler", 2, 99);
  span(203, 202, "prefill_forward", 10, 31);
  span(204, 202, "decode_forward", 31, 91);
  const Trace trace = loaded();
  EXPECT_THAT(summaries(trace),
              ElementsAre("qwen 'abc' 9/4/4 queue=7 prefill=20 decode=40 preempted=20 "
                          "first_token=30 longest_stall=40",
                          "llm 'def' 0/0/50 prefill=21 decode=60 first_token=30"));
  EXPECT_EQ(std::ranges::count_if(
                trace.events.links,
                [](const Link& each) { return each.to.start - each.from.start == 7 * ms; }),
            2);
}

TEST_F(ServerSpans, TgisLinksMakeBatchesWithMembers) {
  for (const int id : {100, 200}) {
    span(id + 1, 0, "generate_stream", id / 100, 60);
    span(id + 2, id + 1, "generate_stream", 3, 4);
    span(id + 3, id + 2, "schedule", 3, 60);
    span(id + 4, id + 3, "queued", 4, id / 10);
    span(id + 5, id + 3, "infer", id / 10, id / 10 + 10)["links"] = json::array({link(id + 801)});
    span(id + 6, id + 5, "send_generation", id / 10 + 9, id / 10 + 9);
    span(id + 7, id + 3, "infer", 30, 50);
    span(id + 8, id + 7, "send_generation", 49, 49,
         {{"generation",
           "Generation { request_id: 0, prefill_tokens: Some(Tokens { ids: [1] }), "
           "tokens: Some(Tokens { ids: [7, 8], logprobs: [0.1, 0.2] }) }"}});
  }
  span(109, 103, "waiting", 20, 30)["links"] = json::array({link(1001)});
  span(901, 0, "batch", 10, 20, {{"batch_size", 1}})["links"] = json::array({link(105)});
  span(1001, 0, "batch", 20, 30, {{"batch_size", 1}})["links"] = json::array({link(109)});
  span(1101, 0, "batch", 30, 50, {{"batch_size", "3"}})["links"] =
      json::array({link(107), link(207)});
  const Trace trace = loaded();
  EXPECT_THAT(
      summaries(trace),
      ElementsAre("llm '' 0/0/3 queue=6 prefill=9 decode=30 first_token=18 longest_stall=30",
                  "llm '' 0/0/3 queue=16 prefill=9 decode=20 first_token=27 longest_stall=20"));
  Words batches;
  for (const RequestBatch& batch : trace.events.request_batches) {
    std::string& line = batches.emplace_back(fmt::format("{} ms:", batch.duration / ms));
    for (const BatchMember& member : batch.members)
      line += fmt::format(" {}", member.number.value_or(0));
  }
  EXPECT_THAT(batches, ElementsAre("10 ms: 1", "10 ms: 2", "20 ms: 1 2 0"));
}

TEST_F(ServerSpans, OtherProgramsSpansWithTheSameNamesStayZones) {
  span(101, 0, "generate", 0, 10);
  span(102, 101, "queued", 0, 5);
  span(103, 101, "batch", 5, 10, {{"batch_size", 32}});
  const Trace trace = load();
  EXPECT_EQ(trace.events.async_zones.size(), 3);
  EXPECT_THAT(trace.events.request_batches, IsEmpty());
}

TEST(TritonHeader, TracesBecomeRequestsWithChildrenAndTensors) {
  const std::string program = program_path("requests_triton_program");
  EXPECT_EQ(run({program}).out, "not traced\n");
  const auto [outcome, trace] = record({program}, {"--no-sample", "--requests", "tensors=1K"});
  EXPECT_EQ(outcome.out, "4 deleted\n");
  EXPECT_THAT(request_lines(trace),
              ElementsAre("1 ensemble v2 'client-7': REQUEST_START REQUEST_END",
                          "2 step v3 'client-7' <1: REQUEST_START REQUEST_END",
                          testing::MatchesRegex("3 inner v4 'client-7' <2: REQUEST_START "
                                                "TENSOR_BACKEND_INPUT.name=x.*data=3,4.* "
                                                "SAY \"HI\" REQUEST_END"),
                          "4 late v5 'client-7' <1: REQUEST_START REQUEST_END"));
}

}  // namespace
}  // namespace skein::test
