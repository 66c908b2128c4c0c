// Requests that generate tokens: their phases, their figures, and what delays them.
#include <filesystem>
#include <random>

#include "live/activities.hpp"
#include "model/phases.hpp"
#include "requests/support.hpp"
#include "support/scripted.hpp"

namespace skein::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

struct TokenScene : Scene {
  void note(EventId request, std::string_view name, Nanos time, uint64_t tokens = 1) {
    const std::array<Arg, 1> count = {{{tokens_key, tokens}}};
    parcel().request_activities.push_back({request, ActivityKind::timestamp, name, time,
                                           tokens == 1 ? Args() : parcel().keep(count)});
  }
  EventId admit(Nanos queued, Nanos admitted, uint64_t prompt_tokens) {
    const EventId id = request(
        "llm", {{"REQUEST_START", queued}, {"QUEUE_START", queued}, {"COMPUTE_START", admitted}});
    note(id, prompt_activity, queued, prompt_tokens);
    return id;
  }
  // On the GPU. It gives each member a token, unless it is one of `silent`.
  void step(const Members& members, Nanos start, Nanos end_time, Key thread = 1,
            EventId silent = 0) {
    serve("llm", members, start, end_time, thread);
    for (const auto& [id, weight] : members) {
      if (id != silent) note(id, output_activity, end_time);
    }
  }
  void finish(EventId request, Nanos time) { note(request, "REQUEST_END", time); }
};

enum class Sharing : uint8_t { one_step, step_of_its_own, other_engine };

// Request 1 makes a token each 10 ms. After its fifth, request 2 comes with a long prompt.
TokenScene stalled_scene(Nanos prefill, Sharing sharing) {
  TokenScene scene;
  const EventId stream = scene.admit(0, 0, 20);
  Nanos now = 0;
  const auto decode = [&](int steps) {
    for (int i = 0; i < steps; ++i, now += 10 * ms)
      scene.step({{stream, now == 0 ? 20 : 1}}, now, now + 10 * ms);
  };
  decode(5);
  const EventId planted = scene.admit(now, now, 4000);
  if (sharing == Sharing::one_step) {
    scene.step({{stream, 1}, {planted, 4000}}, now, now + prefill + 10 * ms);
    now += 10 * ms;
  } else {
    scene.step({{planted, 4000}}, now, now + prefill, sharing == Sharing::other_engine ? 2 : 1);
  }
  now += prefill;
  scene.finish(planted, now);
  decode(5);
  scene.finish(stream, now);
  return scene;
}

class Generating : public testing::Test {
 protected:
  Words saved(Scene scene, const std::string& name = "t.skein") {
    scene.save(scratch / name);
    return {scratch / name};
  }
  static std::string rows(const Words& trace, const std::string& query) {
    const std::string out = run(Words{skein_path(), "sql"} + trace + Words{"-q", query}).out;
    return unwrapped(out.substr(out.find('\n') + 1));
  }

  Scratch scratch;
};

TEST_F(Generating, PhasesAddUpAroundAPreemption) {
  TokenScene scene;
  const EventId id = scene.admit(0, 5 * ms, 100);
  scene.note(id, cached_activity, 5 * ms, 60);
  scene.note(id, output_activity, 25 * ms);
  scene.note(id, output_activity, 29 * ms, 2);
  scene.note(id, preempt_start, 30 * ms);
  scene.note(id, preempt_end, 230 * ms);
  scene.note(id, output_activity, 240 * ms);
  scene.finish(id, 241 * ms);
  const Words trace = saved(std::move(scene));
  EXPECT_THAT(rows(trace,
                   "select prompt_tokens, cached_tokens, output_tokens, first_token_ns / 1e6, "
                   "queue_ns / 1e6, prefill_ns / 1e6, decode_ns / 1e6, preempted_ns / 1e6, "
                   "compute_ns / 1e6, longest_stall_ns / 1e6 from requests"),
              testing::MatchesRegex(" ?100 60 4 25(.0)? 5(.0)? 20(.0)? 15(.0)? 200(.0)? 235(.0)? "
                                    "211(.0)? ?"));
  const nlohmann::json report = report_json(trace);
  EXPECT_EQ(report["requests"][0]["between_tokens"]["count"], 3);
  EXPECT_EQ(report["requests"][0]["between_tokens"]["p50_ns"], 2 * ms);
  EXPECT_EQ(report["requests"][0]["overhead"]["max_ns"], ms);
  EXPECT_EQ(report["diagnosis"][0]["cause"], "preemption");
  EXPECT_THAT(unwrapped(report_text(trace + Words{"--request", "1"})),
              HasSubstr("It was preempted 1 time, for 200 ms."));
}

TEST_F(Generating, ALongPromptIsNamedWhetherItSharesTheStepOrNot) {
  for (const Sharing sharing : {Sharing::one_step, Sharing::step_of_its_own}) {
    const Words trace = saved(stalled_scene(300 * ms, sharing));
    const nlohmann::json report = report_json(trace);
    EXPECT_EQ(report["diagnosis"][0]["cause"], "prefill_stall");
    EXPECT_EQ(report["diagnosis"][0]["time_ns"], 300 * ms);
    EXPECT_EQ(report["diagnosis"][0]["subject"], "request 2");
    EXPECT_EQ(report["delayed_requests"][0]["held_by"]["id"], 2);
    EXPECT_THAT(unwrapped(report_text(trace + Words{"--request", "1"})),
                HasSubstr("held its decoding up for 300 ms, of which 300 ms was the prompt of "
                          "request 2 (4,000 tokens)."));
    EXPECT_THAT(unwrapped(report_text(trace + Words{"--request", "2"})),
                testing::Not(HasSubstr("held its")));
  }
}

TEST_F(Generating, APromptIsNotBlamedIfItWasQuickOrRanElsewhere) {
  for (const auto& [prefill, sharing] :
       {std::pair(Nanos{0}, Sharing::one_step), std::pair(300 * ms, Sharing::other_engine)}) {
    const Trace trace = stalled_scene(prefill, sharing).load();
    EXPECT_EQ(trace.events.requests.at(0).held_up, 0);
    EXPECT_EQ(trace.events.requests.at(0).held_by.number, 0);
  }
}

TEST_F(Generating, TheChunksOfAPromptAddUpAgainstAnotherInTheSameSteps) {
  TokenScene scene;
  const EventId stream = scene.admit(0, 0, 1);
  scene.step({{stream, 1}}, 0, 10 * ms);
  const EventId chunked = scene.admit(0, 10 * ms, 900);
  for (Nanos now = 10 * ms; now < 160 * ms; now += 50 * ms) {
    const EventId brief = scene.admit(now, now, 100);
    scene.step({{stream, 1}, {brief, 100}, {chunked, 300}}, now, now + 50 * ms, 1, chunked);
    scene.finish(brief, now + 50 * ms);
  }
  scene.finish(stream, 160 * ms);
  const Trace trace = scene.load();
  const Request& held = trace.events.requests.at(0);
  EXPECT_EQ(held.held_up, 120 * ms);
  EXPECT_EQ(held.held_by.number, 2);
  EXPECT_EQ(held.held_by.time, 90 * ms);
}

TEST_F(Generating, AShortPromptIsToldOfTheLongOneInItsStep) {
  TokenScene scene;
  const EventId brief = scene.admit(0, 0, 10);
  const EventId planted = scene.admit(0, 0, 1990);
  scene.step({{brief, 10}, {planted, 1990}}, 0, 400 * ms);
  scene.finish(brief, 400 * ms);
  scene.finish(planted, 400 * ms);
  EXPECT_THAT(
      unwrapped(report_text(saved(std::move(scene)) + Words{"--request", "1"})),
      HasSubstr("398 ms went to other prompts in the same steps, most to that of request 2."));
}

TEST_F(Generating, WithSamplingAStallIsExplainedAndNoRateIsClaimed) {
  TokenScene scene;
  const EventId stream = scene.admit(0, 0, 1);
  scene.step({{stream, 1}}, 0, 10 * ms);
  scene.serve("llm", {{0, 3000}}, 10 * ms, 310 * ms);
  scene.step({{stream, 1}}, 310 * ms, 320 * ms);
  scene.finish(stream, 320 * ms);
  const Words trace = saved(std::move(scene));
  EXPECT_THAT(unwrapped(report_text(trace + Words{"--request", "1"})),
              HasSubstr("300 ms was the prompts of requests that were not traced"));
  const nlohmann::json report = report_json(trace);
  EXPECT_FALSE(report["requests"][0]["tokens"].contains("output_per_second"));
  EXPECT_FALSE(report["load"][0].contains("mean_queued"));
}

TEST_F(Generating, ACutThroughAStreamKeepsItsStallAndCountsNoPromptForIt) {
  const Words cut = saved(stalled_scene(300 * ms, Sharing::one_step)) + Words{"--from", "25ms"};
  EXPECT_THAT(unwrapped(report_text(cut + Words{"--request", "1"})),
              HasSubstr("300 ms was the prompt of request 2"));
  EXPECT_THAT(unwrapped(report_text(cut + Words{"--section", "requests"})),
              HasSubstr("The prompts of 1 of them had 4,000 tokens."));
  EXPECT_EQ(report_json(cut)["requests"][0]["longest_stall"]["max_ns"], 310 * ms);
}

TEST_F(Generating, TritonsFormatKeepsTheCounts) {
  const Words trace = saved(stalled_scene(300 * ms, Sharing::one_step));
  run({skein_path(), "export", trace[0], "--format", "triton", "-o", scratch / "t.json"});
  const nlohmann::json tokens = report_json({scratch / "t.json"})["requests"][0]["tokens"];
  EXPECT_EQ(tokens["prompt"], 4020);
  EXPECT_EQ(tokens["output"], 12);
}

TEST_F(Generating, RatesAndTheLoadOverTime) {
  TokenScene scene;
  // Two are served together for a second, and after a pause a third alone, which has queued.
  const EventId first = scene.admit(0, 0, 1);
  const EventId second = scene.admit(0, 0, 1);
  const EventId third = scene.admit(3000 * ms, 3500 * ms, 1);
  for (Nanos now = 0; now < 1000 * ms; now += 10 * ms)
    scene.step({{first, 1}, {second, 1}}, now, now + 10 * ms);
  for (Nanos now = 3500 * ms; now < 4000 * ms; now += 10 * ms)
    scene.step({{third, 1}}, now, now + 10 * ms);
  scene.finish(first, 1000 * ms);
  scene.finish(second, 1000 * ms);
  scene.finish(third, 4000 * ms);
  const nlohmann::json report = report_json(saved(std::move(scene)));
  const nlohmann::json& tokens = report["requests"][0]["tokens"];
  EXPECT_EQ(tokens["output"], 250);
  EXPECT_EQ(tokens["output_per_second"], 125);
  EXPECT_EQ(tokens["gpu_ns_per_thousand"], 6000 * ms);
  EXPECT_EQ(report["requests"][0]["first_token"]["max_ns"], 510 * ms);
  std::vector<double> sizes;
  for (const nlohmann::json& row : report["load"]) sizes.push_back(row["mean_batch_size"]);
  EXPECT_THAT(sizes, ElementsAre(2, 2, 0, 0, 0, 0, 1, 1));
  EXPECT_EQ(report["diagnosis"][0]["cause"], "queueing");
  EXPECT_EQ(report["delayed_requests"][0]["id"], 3);
}

TEST_F(Generating, AGpuThatIsIdleForLackOfRequestsIsNoCause) {
  const auto causes = [&](Nanos delay) {
    TokenScene scene;
    for (Nanos start = 0; start < 20'000 * ms; start += 1000 * ms) {
      const EventId id = scene.admit(start, start, 1);
      scene.step({{id, 1}}, start + delay, start + delay + 300 * ms);
      scene.finish(id, start + delay + 300 * ms);
    }
    return report_json(saved(std::move(scene), std::to_string(delay) + ".skein"))["diagnosis"];
  };
  EXPECT_THAT(causes(0), IsEmpty());
  const nlohmann::json slow = causes(400 * ms).at(0);
  EXPECT_EQ(slow["cause"], "host_stall");
  EXPECT_NEAR(slow["time_ns"], 8000 * ms, 500 * ms);
}

TEST_F(Generating, AShortQueueIsACauseIfItIsMostOfTheLatency) {
  const auto causes = [&](Nanos work) {
    TokenScene scene;
    for (Nanos start = 60 * ms; start < 10 * work; start += work) {
      const EventId id = scene.admit(start - 60 * ms, start, 1);
      scene.step({{id, 1}}, start, start + work);
      scene.finish(id, start + work);
    }
    const nlohmann::json report =
        report_json(saved(std::move(scene), std::to_string(work) + ".skein"));
    Words names;
    for (const nlohmann::json& cause : report["diagnosis"]) names.push_back(cause["cause"]);
    return names;
  };
  EXPECT_THAT(causes(30 * ms), Contains("queueing"));
  EXPECT_THAT(causes(200 * ms), Not(Contains("queueing")));
}

TEST_F(Generating, ALongAnswerIsNoCause) {
  TokenScene scene;
  for (Nanos n = 0; n < 200; ++n) {
    const EventId id = scene.admit(n * ms, n * ms, 5);
    const Nanos tokens = n == 0 ? 500 : 3;
    for (Nanos i = 1; i <= tokens; ++i) scene.note(id, output_activity, (n + i) * ms);
    scene.finish(id, (n + tokens) * ms);
  }
  EXPECT_THAT(report_json(saved(std::move(scene)))["diagnosis"], IsEmpty());
}

TEST_F(Generating, TheGateSeesAStallThatLeavesTheMedianAlone) {
  const Words sides = saved(stalled_scene(20 * ms, Sharing::one_step), "base.skein") +
                      saved(stalled_scene(300 * ms, Sharing::one_step), "new.skein");
  const auto failures = [&](const std::string& figure) {
    const Outcome outcome = run({skein_path(), "diff", "--base", sides[0], "--new", sides[1],
                                 "--figure", figure, "--fail-over", "10", "--json"});
    std::set<std::string> kinds;
    const nlohmann::json diff = nlohmann::json::parse(outcome.out);
    for (const nlohmann::json& change : diff["changes"]) {
      if (change["fails"]) kinds.insert(change["kind"]);
    }
    return kinds;
  };
  EXPECT_THAT(failures("p99"), testing::IsSupersetOf({"first_token", "between_tokens",
                                                      "1000_tokens", "1000_tokens_gpu"}));
  EXPECT_EQ(failures("p50").count("between_tokens"), 0);
}

TEST_F(Generating, ACallersIdThatIsUsedAgainNamesTheRequestOfThatTime) {
  TokenScene scene;
  for (const Nanos start : {0 * ms, 50 * ms}) {
    scene.finish(scene.admit(start, start, 1), start + 20 * ms);
    scene.parcel().requests.back().caller_id = "again";
  }
  for (const auto& [start, length] :
       {std::pair(0 * ms, 3 * ms), std::pair(50 * ms, 7 * ms), std::pair(5000 * ms, 9 * ms)}) {
    scene.serve("llm", {{0, 1}}, start, start + length, 2);
    scene.parcel().batch_members.back().caller = live::caller_key("again");
  }
  EXPECT_THAT(gpu_times(scene.load()), ElementsAre(Pair(1, 3 * ms), Pair(2, 7 * ms)));
}

// More requests than stay in memory between two tidyings, with rows in many parcels.
TEST_F(Generating, SharesAndTokensOfManyRequestsAddUp) {
  std::mt19937 random(7);
  TokenScene scene;
  Scene::Members running;
  uint64_t tokens = 0;
  Nanos now = 0;
  for (int i = 0; i < 3000; ++i) {
    const uint64_t prompt = 2 + random() % 500;
    running.emplace_back(scene.admit(now, now, prompt), prompt);
    const auto length = static_cast<Nanos>(1 + random() % 5000);
    scene.step(running, now, now + length);
    now += length;
    tokens += running.size();
    running.back().second = 1;
    if (running.size() > 8) {
      const auto done = running.begin() + static_cast<ptrdiff_t>(random() % running.size());
      scene.finish(done->first, now);
      running.erase(done);
    }
    if (i % 100 == 0) scene.next_parcel();
  }
  const Trace trace = scene.load();
  Nanos shares = 0;
  uint64_t batches = 0;
  uint64_t counted = 0;
  for (const Request& request : trace.events.requests) {
    shares += request.gpu;
    batches += request.batches;
    counted += Tokens::of(request).output;
  }
  EXPECT_EQ(shares, now);
  EXPECT_EQ(batches, tokens);
  EXPECT_EQ(counted, tokens);
}

TEST_F(Generating, AWorkerInAnotherProcessChargesItsCpuTimeByCallersIds) {
  const auto [outcome, trace] = record({program_path("requests_program"), "generate"});
  ASSERT_EQ(trace.events.requests.size(), 2);
  const Request& slow = trace.events.requests[0];
  const Request& quick = trace.events.requests[1];
  EXPECT_EQ(Tokens::of(slow).cached, 0);
  EXPECT_EQ(Tokens::of(slow).output, 2);
  EXPECT_EQ(Tokens::of(quick).prompt, 30);
  EXPECT_EQ(Tokens::of(quick).cached, 20);
  EXPECT_EQ(Tokens::of(quick).output, 4);
  const RequestBatch& step = trace.events.request_batches.at(0);
  EXPECT_GT(step.cpu, ms);
  EXPECT_LE(std::abs(slow.cpu - step.cpu * 3 / 8), 1);
  EXPECT_LE(std::abs(quick.cpu - step.cpu / 8), 1);
  EXPECT_EQ(step.members[2].number, std::nullopt);
}

TEST_F(Generating, AStallOrALateFirstTokenSetsOffASnapshot) {
  const auto reasons = [&](const std::string& rule) {
    const Scratch folder;
    run(recording(folder / "t.skein", {program_path("requests_program"), "generate"},
                  {"--slow-request", rule}));
    if (!std::filesystem::exists(folder / "t.1.skein")) return Words();
    return load_trace(folder / "t.1.skein").finding_lines();
  };
  EXPECT_THAT(reasons("llm=stall:25ms"),
              testing::Contains(AllOf(HasSubstr("request 1 "), HasSubstr("between two tokens"))));
  EXPECT_THAT(reasons("first-token:5ms"), testing::Contains(HasSubstr("for its first token")));
  EXPECT_THAT(reasons("stall:60s"), IsEmpty());
  EXPECT_THAT(reasons("other=stall:25ms"), IsEmpty());
  EXPECT_THAT(run(recording(scratch / "t.skein", {"true"}, {"--slow-request", "ttft:1s"})).err,
              HasSubstr("write first-token:TIME"));
}

}  // namespace
}  // namespace skein::test
