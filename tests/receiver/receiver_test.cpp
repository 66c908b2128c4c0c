// `skein record --otlp`. Each test uses --otlp-only, or has a collector or a network of its own, so
// that nothing is passed on to whatever else may listen on OpenTelemetry's default ports.
#include <fcntl.h>
#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <set>

#include "collector/receiver/receiver.hpp"
#include "formats/otlp/received.hpp"
#include "model/phases.hpp"
#include "model/values.hpp"
#include "support/scratch.hpp"
#include "support/trace.hpp"

namespace skein::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using testing::UnorderedElementsAre;

std::string sdk_python() {
  const char* path = std::getenv("SKEIN_OTEL_PYTHON");
  return path != nullptr && std::filesystem::exists(path) ? path : "";
}

Words exporter(const Words& arguments) {
  return Words{sdk_python(), in_source("tests/receiver/exporter.py")} + arguments;
}

Words poster(const Words& steps, const std::string& address = "{otlp}") {
  return Words{"python3", in_source("tests/receiver/poster.py"), address} + steps;
}

Words span_names(const Trace& trace) {
  Words names;
  for (const AsyncZone& zone : trace.events.async_zones) names.emplace_back(zone.site.name);
  return names;
}

class Receiving : public testing::Test {
 protected:
  [[nodiscard]] Words recorder(const Words& variables, const Words& options) const {
    return Words{"env", "-u", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "-u",
                 "OTEL_EXPORTER_OTLP_ENDPOINT"} +
           variables + Words{skein_path(), "record", "--no-sample", "-o", path} + options +
           Words{"--"};
  }
  Recording received(const Words& command, const Words& variables = {},
                     const Words& options = {"--otlp-only"}) {
    Outcome outcome = run(recorder(variables, options) + command);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return {std::move(outcome), load_trace(path)};
  }

  // All that the file holds of spans, decompressed.
  [[nodiscard]] std::string stored_spans() const {
    std::string all;
    store::open_feed(File::open(path, O_RDONLY))
        ->read_with_spans(
            0, 0, [](Parcel& /*parcel*/, double /*done*/) {},
            [&](std::string_view payload) {
              std::string message;
              store::Decompressor().decompress(payload, otlp::largest_span_block, message);
              all += message;
            });
    return all;
  }

  Scratch scratch;
  std::string path = scratch / "t.skein";
};

class FromTheSdk : public Receiving, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override { REQUIRE_TOOL(!sdk_python().empty(), "OpenTelemetry's SDK for Python"); }

  [[nodiscard]] static Words collector_command(const Words& files = {}) {
    return Words{sdk_python(), in_source("tests/receiver/own_collector.py"), GetParam()} + files;
  }
  static std::string host_of(const Child& collector) {
    collector.await_output("\n");
    return "127.0.0.1:" + std::to_string(std::stoi(collector.output()));
  }
  static std::string tally(const std::string& http_path, const std::string& key) {
    return "1100 spans by " + (GetParam() == "grpc" ? "grpc" : http_path) + " " + key + "\n";
  }
};

TEST_P(FromTheSdk, NoSpanIsLost) {
  const size_t count = is_sanitized() ? 2'000 : 100'000;
  const auto [outcome, trace] = received(exporter({GetParam(), std::to_string(count)}),
                                         {"OTEL_EXPORTER_OTLP_COMPRESSION=gzip"});
  std::set<int64_t> numbers;
  std::set<Key> processes;
  for (const AsyncZone& zone : trace.events.async_zones) {
    numbers.insert(integer_of(zone.args, "number").value_or(-1));
    processes.insert(trace.catalog.process_of(zone.thread).key);
  }
  EXPECT_EQ(trace.events.async_zones.size(), count);
  EXPECT_EQ(numbers.size(), count);
  EXPECT_THAT(outcome.err, HasSubstr(",000 OpenTelemetry spans"));
  // The resource has no pid, so the connection told it.
  ASSERT_EQ(processes.size(), 1);
  const Process& process = trace.catalog.processes.at(*processes.begin());
  EXPECT_EQ(process.pid, std::stoi(outcome.out));
  EXPECT_EQ(process.ending, Ending::exited);
  EXPECT_GT(trace.events.async_zones.front().start, process.start);
  EXPECT_LT(trace.events.async_zones.back().start, process.end);
}

TEST_P(FromTheSdk, ItsOwnCollectorGetsEverySpanAndHeaderAndItsRefusalsCount) {
  Child collector(collector_command());
  const auto [outcome, trace] =
      received(exporter({GetParam(), "1100"}),
               {"OTEL_EXPORTER_OTLP_ENDPOINT=http://" + host_of(collector) + "/base/",
                "OTEL_EXPORTER_OTLP_HEADERS=x-api-key=PRIVATE"},
               {"--otlp"});
  EXPECT_THAT(collector.wait().out, testing::EndsWith(tally("/base/v1/traces", "PRIVATE")));
  EXPECT_EQ(trace.events.async_zones.size(), 1100);
  EXPECT_EQ(trace.count_of("spans_not_passed_on"), 1);
  EXPECT_EQ(trace.count_of("skipped_events"), 0);
  EXPECT_THAT(outcome.err + stored_spans(), Not(HasSubstr("PRIVATE")));
}

TEST_P(FromTheSdk, ACollectorBehindTlsIsServed) {
  const Words files = {scratch / "certificate.pem", scratch / "key.pem"};
  ASSERT_EQ(run({std::filesystem::path(sdk_python()).replace_filename("openssl"), "req", "-x509",
                 "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test", "-addext",
                 "subjectAltName=IP:127.0.0.1", "-out", files[0], "-keyout", files[1]})
                .status,
            0);
  Child collector(collector_command(files));
  const auto [outcome, trace] =
      received(exporter({GetParam(), "1100"}),
               {"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=https://" + host_of(collector) + "/exactly",
                "OTEL_EXPORTER_OTLP_CERTIFICATE=" + files[0]},
               {"--otlp"});
  EXPECT_THAT(collector.wait().out, testing::EndsWith(tally("/exactly", "None")));
  EXPECT_EQ(trace.events.async_zones.size(), 1100);
}

TEST_P(FromTheSdk, ACollectorThatAFlagNamesIsServed) {
  Child collector(collector_command());
  const std::string flag = "--otlp-traces-endpoint";
  const std::string host = host_of(collector);
  const Words words = GetParam() == "grpc" ? Words{flag, "grpc://" + host}
                                           : Words{flag + "=http://" + host + "/v1/traces"};
  const auto [outcome, trace] =
      received(exporter(Words{GetParam(), "1100"} + words),
               {"OTEL_EXPORTER_OTLP_ENDPOINT=http://" + host + "/unused"}, {"--otlp"});
  EXPECT_THAT(collector.wait().out, testing::EndsWith(tally("/v1/traces", "None")));
  EXPECT_EQ(trace.events.async_zones.size(), 1100);
}

INSTANTIATE_TEST_SUITE_P(By, FromTheSdk, testing::Values("grpc", "http"),
                         [](const auto& each) { return each.param; });

TEST_F(Receiving, BadGrpcCallsAreRefusedAndTheRecordingGoesOn) {
  REQUIRE_TOOL(!sdk_python().empty(), "OpenTelemetry's SDK for Python");
  const auto [outcome, trace] = received(exporter({"grpc", "0"}));
  EXPECT_THAT(outcome.out, StartsWith("INVALID_ARGUMENT\nRESOURCE_EXHAUSTED\nOK\n"));
  EXPECT_EQ(trace.count_of("spans_refused"), 2);
  EXPECT_THAT(span_names(trace), ElementsAre("work"));
}

TEST_F(Receiving, BadPostsAndThoseOfWebPagesAreRefusedAndTheRecordingGoesOn) {
  const auto [outcome, trace] =
      received(poster({"plain", "cut", "garbage", "large", "bomb", "origin", "rebound", "form",
                       "old", "metrics", "gzip", "chunked"}));
  EXPECT_EQ(outcome.out, "200 400 400 413 413 403 403 415 200 200 200 200 ");
  EXPECT_THAT(span_names(trace), UnorderedElementsAre("plain", "gzip", "chunked"));
  EXPECT_EQ(trace.count_of("spans_refused"), 7);
  EXPECT_EQ(trace.count_of("bad_time"), 1);
}

TEST_F(Receiving, AResourceThatNamesAnotherProcessGetsItsOwn) {
  const Trace trace = received(poster({"elsewhere"})).trace;
  ASSERT_EQ(trace.events.async_zones.size(), 1);
  const Process& process = trace.catalog.process_of(trace.events.async_zones[0].thread);
  EXPECT_EQ(process.pid, 99'999'999);
  EXPECT_EQ(process.name, "poster");
}

TEST_F(Receiving, PromptsAnswersAndSecretsAreNotStored) {
  const Trace trace = received(poster({"chat", "tokens"})).trace;
  EXPECT_THAT(stored_spans(), testing::AllOf(HasSubstr("llm_request"), Not(HasSubstr("PRIVATE")),
                                             Not(HasSubstr("gen_ai.choice"))));
  ASSERT_EQ(trace.events.requests.size(), 1);
  EXPECT_EQ(trace.events.requests[0].caller_id, "r1");
  const Phases phases(trace.events.requests[0]);
  EXPECT_EQ(phases.tokens.prompt, 7);
  EXPECT_EQ(phases.tokens.output, 3);
  ASSERT_EQ(trace.events.async_zones.size(), 1);
  EXPECT_EQ(integer_of(trace.events.async_zones[0].args, "skein.tokens"), 2);
}

TEST_F(Receiving, WhatWasAcknowledgedIsThereAtOnceAndSurvivesAKill) {
  Child child(recorder({}, {"--otlp-only", "--live-folder", scratch.path()}) +
              poster({"plain", "gzip", "wait"}));
  child.await_output("200 200 ");
  EXPECT_THAT(
      run({skein_path(), "sql", path, "--csv", "-q", "select count(*) n from async_zones"}).out,
      "n\n2\n");
  kill(-child.pid(), SIGKILL);
  child.wait();
  EXPECT_THAT(span_names(load_trace(path)), UnorderedElementsAre("plain", "gzip"));
}

TEST_F(Receiving, APauseLeavesSpansOutAndASnapshotHasTheOthers) {
  Child child(recorder({}, {"--otlp-only", "--paused", "--last", "10m"}) +
              poster({"plain", "wait", "gzip", "wait"}));
  child.await_output("200 ");
  ASSERT_EQ(run({skein_path(), "ctl", path, "resume"}).status, 0);
  child.send("resumed\n");
  child.await_output("resumed 200 ");
  ASSERT_EQ(run({skein_path(), "ctl", path, "snapshot"}).status, 0);
  child.wait();
  size_t files = 0;
  for (const auto& file : std::filesystem::directory_iterator(scratch.path())) {
    EXPECT_THAT(span_names(load_trace(file.path())), ElementsAre("gzip")) << file;
    ++files;
  }
  EXPECT_EQ(files, 2);
}

TEST_F(Receiving, AnExportAndAMergeOfManyKeepTheSpans) {
  received(poster({"plain"}));
  Words command = {skein_path(), "export", "-o", scratch / "all.skein"};
  for (const char* name : {"a.skein", "b.skein", "c.skein", "d.skein", "e.skein"}) {
    std::filesystem::rename(path, command.emplace_back(scratch / name));
    received(poster({"plain"}));
  }
  ASSERT_EQ(run(command).status, 0);
  EXPECT_EQ(load_trace(scratch / "all.skein").events.async_zones.size(), 5);
}

TEST_F(Receiving, ACollectorThatCannotBeServedStopsTheRecordingBeforeTheProgramStarts) {
  const Outcome outcome =
      run(recorder({"OTEL_EXPORTER_OTLP_ENDPOINT=unix://" + scratch / "PRIVATE"}, {"--otlp"}) +
          Words{"echo", "ran"});
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("--otlp-only"), Not(HasSubstr("PRIVATE"))));
  EXPECT_EQ(received({"true"}).trace.count_of("no_spans"), 1);
}

// In a network of its own, where the default port is the test's.
TEST_F(Receiving, TheDefaultCollectorIsServedIfThereIsOne) {
  const Words isolated = {"unshare", "-rn", "sh", "-c", R"(ip link set lo up && exec "$@")", "sh"};
  REQUIRE_TOOL(run(isolated + Words{"true"}).status == 0, "permission to make namespaces");
  const Outcome outcome = run(isolated + recorder({}, {"--otlp"}) +
                              poster({"plain", "serve_default", "gzip"}, "variable"));
  EXPECT_EQ(outcome.out, "200 serving 202 ") << outcome.err;
  const Trace trace = load_trace(path);
  EXPECT_THAT(span_names(trace), UnorderedElementsAre("plain", "gzip"));
  EXPECT_EQ(trace.count_of("spans_not_passed_on"), 0);
}

TEST_F(Receiving, AServersSpanIsNoSecondRequestBesideTheProgramsOwn) {
  const Words program = {program_path("requests_program"), "generate"};
  const size_t own = received(program).trace.events.requests.size();
  const Trace trace =
      received(Words{"sh", "-c", R"("$0" "$1" && shift && "$@")"} + program + poster({"chat"}))
          .trace;
  EXPECT_GT(own, 0);
  EXPECT_EQ(trace.events.requests.size(), own);
  EXPECT_THAT(span_names(trace), ElementsAre("llm_request"));
}

TEST(Routes, FollowTheSpecification) {
  using receiver::Route;
  EXPECT_EQ(Route().url_for("/v1/logs", false), "http://localhost:4318/v1/logs");
  EXPECT_EQ(Route().url_for("/S/Export", true), "http://localhost:4317/S/Export");
  EXPECT_EQ(Route("http://c:1/a", true).url_for("/v1/metrics", false), "http://c:1/a/v1/metrics");
  EXPECT_EQ(Route("http://c:1").url_for("/", false), "http://c:1");
  EXPECT_EQ(Route("c:1").url_for("/S", true), "https://c:1/S");
  EXPECT_EQ(Route("dns:///c:1", false, true).url_for("/S", true), "http://c:1/S");
  EXPECT_EQ(Route("https://c:1/a", false, true).url_for("/S", true), "https://c:1/S");
}

TEST(Rates, AFloodIsSlowedAndThenRefused) {
  receiver::SpanIntake intake;
  receiver::Call call;
  call.body.append(std::string(receiver::largest_message, ' '));
  std::atomic<int> refused = 0;
  {
    std::vector<std::jthread> senders(64);
    for (std::jthread& sender : senders)
      sender = std::jthread([&] { refused += intake.take(call, 0) == receiver::Verdict::busy; });
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, 61);
}

}  // namespace
}  // namespace skein::test
