// Real files, against what Perfetto, babeltrace and exact arithmetic found in them.
#include <gmock/gmock.h>

#include <filesystem>
#include <set>

#include "formats/judges.hpp"
#include "support/scratch.hpp"

namespace skein::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using Record = std::map<std::string, std::string>;

std::vector<Record> table_in(const std::string& name) {
  const auto cells_of = [](std::string line) {
    std::erase(line, '\r');
    std::ranges::replace(line, '\t', '\n');
    return lines_of(line);
  };
  const Rows lines = lines_of(read_file(in_corpus(name)));
  const Rows header = cells_of(lines.at(0));
  std::vector<Record> records;
  for (const std::string& line : std::span(lines).subspan(1)) {
    Record& record = records.emplace_back();
    for (const std::string& cell : cells_of(line)) record.emplace(header.at(record.size()), cell);
  }
  return records;
}

// What Perfetto calls slices.
struct Sums {
  explicit Sums(const Trace& trace) {
    const Parcel& events = trace.events;
    slices = static_cast<int64_t>(events.marks.size() + events.allocations.size());
    for (const ZoneRow& zone : trace.zones) add(zone.duration, zone.unfinished);
    for (const AsyncZone& zone : events.async_zones) add(zone.duration, zone.unfinished);
    for (const GpuRange& range : events.gpu_ranges) add(range.duration, false);
    for (const GpuOp& op : events.gpu_ops) {
      add(op.duration, false);
      ++ops[op.kind].first;
      ops[op.kind].second += op.duration;
    }
  }

  void add(Nanos duration, bool is_unfinished) {
    ++slices;
    (is_unfinished ? unfinished : ns) += is_unfinished ? 1 : duration;
  }

  int64_t slices = 0;
  int64_t unfinished = 0;
  Nanos ns = 0;
  std::map<GpuOpKind, std::pair<int64_t, Nanos>> ops;
};

// Where Skein differs from Perfetto on purpose: slices, unfinished ones, and nanoseconds more.
const std::map<std::string, std::array<int64_t, 3>> differences = {
    // Perfetto drops the legacy async phases: each S is an async zone, and each T a mark.
    {"chrome-json/chrome/async-begin-end.json", {11 + 7, 2, 2'450'000}},
    {"chrome-json/chrome/devtools-65.json", {33 + 12, 14, 108'948'000}},
    {"chrome-json/chrome/thread-time-visualisation.json.gz", {264 + 583, 0, 3'297'693'000}},
    {"chrome-json/chrome/x-event-trace.json", {53 + 124, 0, 323'606'000}},
    // One B is never ended. Perfetto ends it with the X around it, and Skein leaves it unfinished.
    {"chrome-json/chrome/simple-trace.json", {0, 1, -9'000}},
    // clang's "Total" slices repeat the time of the others, so they are marks.
    {"chrome-json/clang/clang19.json", {0, 0, -2'792'438'000}},
    {"chrome-json/clang/clang9.json", {0, 0, -2'007'549'000}},
};

class Corpus : public ::testing::Test {
 protected:
  void SetUp() override { REQUIRE_CORPUS(); }

  static void expect_row(Record row) {
    SCOPED_TRACE(row["file"]);
    const auto number = [&](const char* column) { return std::stoll(row[column]); };
    const Trace trace = load_trace(in_corpus(row["file"]));
    Sums sums(trace);
    const auto known = differences.find(row["file"]);
    const auto [slices, unfinished, ns] =
        known == differences.end() ? std::array<int64_t, 3>{} : known->second;
    EXPECT_EQ(sums.slices, number("slices") + slices);
    EXPECT_EQ(sums.unfinished, number("unfinished") + unfinished);
    EXPECT_EQ(trace.events.counters.size(), number("counter_samples"));

    // Perfetto truncates fractions, so where all slices are of the phase X the raw sum is the
    // truth.
    const bool is_all_x =
        !row["raw_phases"].empty() && row["raw_phases"].find_first_of("Bb") == std::string::npos;
    EXPECT_EQ(sums.ns, number(is_all_x ? "raw_x_dur_ns" : "sum_dur_ns") + ns);
    if (number("kernels") == 0) return;
    EXPECT_EQ(sums.ops[GpuOpKind::kernel],
              std::pair(int64_t{number("kernels")}, Nanos{number("raw_kernel_dur_ns")}));
  }

  static void expect_rows(bool of_kineto) {
    size_t count = 0;
    for (const Record& row : table_in("expected.tsv")) {
      if ((row.at("file").find("kineto") != std::string::npos) != of_kineto) continue;
      expect_row(row);
      ++count;
    }
    EXPECT_GT(count, 10);
  }

  static std::pair<int64_t, Nanos> zones_starting(const Trace& trace, std::string_view prefix) {
    std::pair<int64_t, Nanos> sum;
    for (const ZoneRow& zone : trace.zones) {
      if (zone.where.name.starts_with(prefix)) sum = {sum.first + 1, sum.second + zone.duration};
    }
    return sum;
  }

  static std::set<std::string> launchers_of(const Trace& trace, GpuOpKind kind) {
    std::map<EventId, std::string> names;
    for (const ZoneRow& zone : trace.zones) names[zone.id] = zone.where.name;
    std::set<std::string> launchers;
    for (const GpuOp& op : trace.events.gpu_ops) {
      if (op.kind == kind) launchers.insert(names[op.launch_id]);
    }
    return launchers;
  }
};

TEST_F(Corpus, KinetoGivesTheExpectedTotals) {
  expect_rows(true);
}

TEST_F(Corpus, ChromeAndPerfettoGiveTheExpectedTotals) {
  expect_rows(false);
}

TEST_F(Corpus, CtfGivesAsManyEventsAsBabeltrace) {
  const std::vector<Record> rows = table_in("ctf-expected.tsv");
  EXPECT_GT(rows.size(), 10);
  for (const Record& row : rows)
    EXPECT_EQ(load_trace(in_corpus(row.at("trace"))).events.marks.size(),
              std::stoull(row.at("events")))
        << row.at("trace");
}

TEST_F(Corpus, AmdsFormatsGiveTheirExactTotals) {
  using Sum = std::pair<int64_t, Nanos>;
  EXPECT_EQ(Sums(load_trace(in_corpus("rocprofv3-json/kernels.json.gz"))).ops[GpuOpKind::kernel],
            Sum(43'915, 4'441'741'378));

  const Trace rpd = load_trace(in_corpus("rpd/matmul.rpd"));
  EXPECT_EQ(zones_starting(rpd, ""), Sum(125, 457'761'358));
  EXPECT_EQ(Sums(rpd).ops, (std::map<GpuOpKind, Sum>{{GpuOpKind::kernel, {29, 26'399'795}},
                                                     {GpuOpKind::copy, {55, 157'512'821}},
                                                     {GpuOpKind::fill, {1, 5'440}}}));

  const Trace v1 = load_trace(in_corpus("chrome-json/rocprof/v1-hipkittens.json"));
  EXPECT_EQ(zones_starting(v1, "hsa"), Sum(1'723, 959'975'935));
  EXPECT_EQ(zones_starting(v1, ""), Sum(1'723 + 220, 959'975'935 + 1'070'157'925));
  EXPECT_EQ(Sums(v1).ops, (std::map<GpuOpKind, Sum>{{GpuOpKind::kernel, {11, 331'629'655}},
                                                    {GpuOpKind::copy, {44, 59'645'516}}}));
  EXPECT_THAT(launchers_of(v1, GpuOpKind::kernel), ElementsAre("hipModuleLaunchKernel"));

  // The same run as JSON, which has only microseconds.
  const Trace json = load_trace(in_corpus("chrome-json/rocprof/rpd-matmul.json"));
  for (const GpuOpKind kind : {GpuOpKind::kernel, GpuOpKind::copy, GpuOpKind::fill}) {
    EXPECT_EQ(Sums(json).ops[kind].first, Sums(rpd).ops[kind].first);
    EXPECT_EQ(launchers_of(json, kind), launchers_of(rpd, kind));
  }
}

TEST_F(Corpus, KinetoKernelsFindTheirLaunches) {
  const Trace qwen = load_trace(in_corpus("chrome-json/kineto/tracelens-h100-qwen.json.gz"));
  EXPECT_EQ(qwen.count_of("launch_not_recorded"), 509);
  EXPECT_EQ(qwen.zones_named("ProfilerStep#6").size(), 1);  // though it overlaps Python's frames
  const Trace graph = load_trace(in_corpus("chrome-json/kineto/tracelens-vllm-graph.json.gz"));
  EXPECT_TRUE(launchers_of(graph, GpuOpKind::kernel).contains("hipGraphLaunch"));
  EXPECT_EQ(graph.count_of("launch_not_recorded"), 0);
  EXPECT_EQ(
      load_trace(in_corpus("chrome-json/kineto/merged-ranks-nccl.json.gz")).catalog.devices.size(),
      4);
}

TEST_F(Corpus, NoOutputHoldsTheEnvironment) {
  const std::string input = in_corpus("chrome-json/kineto/tracelens-h100-bert.json.gz");
  ASSERT_THAT(run({"gzip", "-dc", input}).out, HasSubstr("redacted-canary"));
  const Scratch scratch;
  convert(input, scratch / "t.skein");
  for (const std::string& from : {input, scratch / "t.skein"}) {
    for (const char* name : {"t.json", "t.pftrace", "t.db", "t.csv", "t.svg"})
      convert(from, scratch / name);
    convert(from, scratch / "ctf", "ctf");
    EXPECT_EQ(run({"grep", "-rl", "redacted-canary", scratch.path()}).out, "");
  }
  EXPECT_THAT(run({skein_path(), "report", "--json", input}).out,
              Not(HasSubstr("redacted-canary")));
}

}  // namespace
}  // namespace skein::test
