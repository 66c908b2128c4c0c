// The example server under load, on PoCL.
#include <filesystem>
#include <set>

#include "requests/support.hpp"
#include "support/scripted.hpp"

namespace skein::test {
namespace {

using testing::HasSubstr;

constexpr const char* pocl = "/etc/OpenCL/vendors/pocl.icd";

class ExampleServer : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(std::filesystem::exists(pocl), "pocl-opencl-icd"); }

  void record_load(const std::string& client_options, const Words& options = {}) {
    const std::string pipeline = R"("$0/skein-example-server" "$1" | "$0/skein-example-client" )";
    // The driver leaks.
    const Outcome outcome = run(
        Words{"env", std::string("OCL_ICD_VENDORS=") + pocl, "POCL_CACHE_DIR=" + scratch.path(),
              "LSAN_OPTIONS=detect_leaks=0"} +
        recording(path, {"sh", "-c", pipeline + client_options, in_build("bin"), log}, options));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }

  // Perfetto's format keeps zones and kernels but not batches, like a trace of a stock server.
  Trace inferred() {
    convert(path, scratch / "stock.pftrace");
    return load_traces({scratch / "stock.pftrace", log});
  }

  Scratch scratch;
  std::string path = scratch / "t.skein";
  std::string log = scratch / "triton.json";
};

// For each operation by its start, the requests that it served.
std::map<Nanos, std::set<uint64_t>> served_by(const Trace& trace) {
  std::map<EventId, std::set<uint64_t>> members;
  for (const RequestBatch& batch : trace.events.request_batches) {
    for (const BatchMember& member : batch.members)
      members[batch.id].insert(member.number.value_or(0));
  }
  std::map<Nanos, std::set<uint64_t>> served;
  for (const GpuOp& op : trace.events.gpu_ops) {
    if (op.batch_id != 0) served[op.start].merge(std::set(members[op.batch_id]));
  }
  return served;
}

TEST_F(ExampleServer, SharesAddUpUnderLoadWithMembersThatAreNotSampled) {
  record_load("--requests 300 --slow-lines 0", {"--requests", "rate=2"});
  const nlohmann::json report = report_json({path});
  const nlohmann::json& shares = report["gpu_shares"];
  EXPECT_EQ(report["totals"]["requests"], 3 * 150);
  Nanos charged = 0;
  for (const nlohmann::json& model : shares["models"]) charged += model["gpu_ns"].get<Nanos>();
  EXPECT_EQ(charged + shares["unattributed_ns"].get<Nanos>(), report["devices"].at(0)["busy_ns"]);
  EXPECT_GT(shares["untraced_members_ns"], 0);
  EXPECT_GT(report["batches"][0]["sizes"].back()["size"], 1);

  Nanos of_roots = 0;
  const Trace trace = load_trace(path);
  for (const Request& request : trace.events.requests) {
    EXPECT_TRUE(request.is_whole());
    if (request.model == "sentiment") of_roots += request.gpu;
  }
  EXPECT_GT(charged, 0);
  EXPECT_EQ(of_roots, charged);
}

TEST_F(ExampleServer, ThePlantedRequestSetsOffASnapshotThatExplainsIt) {
  record_load("--requests 60 --slow-lines 16000",
              {"--last", "60s", "--slow-request", "sentiment=100ms"});
  // On a busy machine, others may have been slow before it.
  std::string snapshot;
  for (int n = 1; std::filesystem::exists(scratch / ("t." + std::to_string(n) + ".skein")); ++n)
    snapshot = scratch / ("t." + std::to_string(n) + ".skein");
  ASSERT_NE(snapshot, "");
  EXPECT_THAT(load_trace(snapshot).finding_lines(),
              testing::Contains(HasSubstr("of 'sentiment' took")));

  const nlohmann::json story = report_json({snapshot, "--request", "planted"});
  ASSERT_EQ(story["steps"].size(), 3);
  EXPECT_EQ(story["steps"][1]["model"], "embed");
  EXPECT_EQ(story["cause"]["step"], story["steps"][1]["id"]);
  EXPECT_EQ(story["cause"]["phase"], "infer");
  EXPECT_EQ(story["gpu_ops"][0]["name"], "project");
  EXPECT_EQ(story["batches"][0]["members"][0]["weight"], 16000);
}

TEST_F(ExampleServer, InferenceFindsTheTruthWhenOneModelRunsAtATime) {
  record_load("--requests 50 --clients 1 --slow-lines 0");
  const Trace guess = inferred();
  EXPECT_EQ(guess.events.requests.size(), 150);
  EXPECT_EQ(gpu_times(guess), gpu_times(load_trace(path)));
}

TEST_F(ExampleServer, UnderLoadInferenceIsRightOrSilent) {
  record_load("--requests 300 --slow-lines 0");
  const Trace truth = load_trace(path);
  const Trace guess = inferred();
  EXPECT_EQ(guess.events.request_batches.size(), truth.events.request_batches.size());
  const auto true_members = served_by(truth);
  const auto guessed_members = served_by(guess);
  EXPECT_GT(guessed_members.size(), 0);
  for (const auto& [start, members] : guessed_members)
    EXPECT_THAT(members, testing::IsSubsetOf(true_members.at(start)));
  const auto in_batches = [](const Trace& trace) {
    return std::ranges::count_if(trace.events.gpu_ops, [](auto& op) { return op.batch_id != 0; });
  };
  EXPECT_EQ(in_batches(guess) + guess.count_of("ambiguous_batch"), in_batches(truth));
}

}  // namespace
}  // namespace skein::test
