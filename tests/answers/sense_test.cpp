// Whatever the trace, its report makes plain sense.
#include <filesystem>
#include <random>
#include <regex>
#include <thread>

#include "answers/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

void expect_shares_within_one(const nlohmann::json& report) {
  const nlohmann::json flat = report.flatten();
  for (const auto& [path, value] : flat.items()) {
    if (path.ends_with("share") && value.is_number()) {
      EXPECT_THAT(value.get<double>(), AllOf(Ge(0), Le(1))) << path;
    }
  }
}

// In the text for people. A name from the trace may hold a percentage too, but none of these does.
void expect_percentages_within_100(const std::string& text) {
  const std::regex percentage(R"((-?\d+(\.\d+)?)%)");
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (std::smatch match;
        word.find('%') != std::string::npos && std::regex_search(word, match, percentage)) {
      EXPECT_THAT(std::stod(match[1]), AllOf(Ge(0), Le(100))) << text;
    }
  }
}

// Returns the report.
nlohmann::json expect_sense(const Words& arguments) {
  SCOPED_TRACE(arguments[0]);
  nlohmann::json report = report_json(arguments);
  expect_shares_within_one(report);
  expect_percentages_within_100(report_text(arguments));
  const auto duration = report["trace"]["duration_ns"].get<Nanos>();
  const auto expect_within = [&](const char* table, const char* field, size_t owners) {
    for (const nlohmann::json& row : report[table]) {
      EXPECT_THAT(row[field].get<Nanos>(), AllOf(Ge(0), Le(duration * static_cast<Nanos>(owners))))
          << table << row;
    }
  };
  expect_within("zones", "total_ns", report["threads"].size());
  expect_within("gpu_ranges", "total_ns", report["devices"].size());
  expect_within("devices", "span_ns", 1);
  expect_within("diagnosis", "time_ns", 1);
  for (const nlohmann::json& row : report["zones"])
    EXPECT_LE(row["self_ns"], row["total_ns"]) << row;
  for (const nlohmann::json& row : report["memory_pools"])
    EXPECT_LE(row["older_bytes"], row["peak_bytes"]);
  return report;
}

// One thread with few names, which are often inside themselves, and GPU work of every kind.
void play(Simulation& program, std::mt19937& random, int depth) {
  constexpr auto names =
      std::to_array<std::string_view>({"visit", "ProfilerStep#1", "cudaMalloc", "step"});
  constexpr auto kernels =
      std::to_array<std::string_view>({"gemm", "ncclAllReduce", "elementwise", "mine"});
  for (size_t left = 1 + random() % 5; left > 0; --left) {
    const auto time = static_cast<Nanos>(1 + random() % (random() % 8 == 0 ? 50 * ms : 100 * us));
    switch (random() % (depth < 5 ? 8 : 5)) {
      case 0:
        program.wait();
        break;
      case 1:
        program.parcel().gpu_ranges.push_back(
            {program.new_id(), 1 + random() % 2, GpuRangeKind::label, "pass", program.now, time});
        [[fallthrough]];
      case 2:
        program.launch(kernels[random() % kernels.size()], time,
                       random() % 4 == 0 ? GpuOpKind::copy : GpuOpKind::kernel);
        break;
      case 3:
      case 4:
        program.work(names[random() % names.size()], time);
        break;
      default:
        program.begin(program.now, names[random() % names.size()]);
        if (random() % 4 == 0) program.next_parcel();
        play(program, random, depth + 1);
        program.end(program.now);
    }
  }
}

TEST(Sense, OfSeededPrograms) {
  for (uint32_t seed = 1; seed <= 25; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Simulation program;
    for (int round = 0; round < 6; ++round) play(program, random, 0);
    const nlohmann::json report = expect_sense({program.saved()});
    for (const nlohmann::json& row : report["zones"])
      EXPECT_LE(row["total_ns"], report["trace"]["duration_ns"]) << row;
  }
}

TEST(Sense, OfSeededTracesWithEveryKindOfEvent) {
  const Scratch scratch;
  for (uint32_t seed = 1; seed <= 15; ++seed) {
    SCOPED_TRACE(seed);
    random_sketch(seed).save(scratch / "t.skein");
    expect_sense({scratch / "t.skein"});
  }
}

TEST(Sense, OfTheDemo) {
  REQUIRE_TOOL(std::filesystem::exists(in_build("bin/skein-example")), "the Vulkan example");
  const Scratch scratch;
  const Words demo = {"env", "LSAN_OPTIONS=detect_leaks=0", in_build("bin/skein-example")};
  ASSERT_EQ(run(recording(scratch / "t.skein", demo)).status, 0);
  const nlohmann::json report = expect_sense({scratch / "t.skein"});
  EXPECT_THAT(fields_of(report["start_up"], {"name"}), Each(StartsWith("vk")));
  for (const nlohmann::json& row : report["counters"]) {
    if (row["name"] == std::string(cpu_counter)) {
      EXPECT_LE(row["max"], 100 * std::thread::hardware_concurrency());
    }
  }
}

// These really lack something: begins or counts, or events that their tracer discarded.
const std::set<std::string> damaged = {"nestable-async.json", "simple-trace.json",
                                       "simple-with-invalids.txt", "ev-disc-no-ts-begin-end",
                                       "multi-domains"};

class RealTraces : public TestWithParam<const char*> {};

TEST_P(RealTraces, MakeSenseAndPassStrictUnlessTheyLostSomething) {
  REQUIRE_CORPUS();
  size_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(in_corpus(GetParam()))) {
    const std::string name = entry.path().filename();
    if (name.ends_with(".summary.txt")) continue;
    const nlohmann::json report = expect_sense({entry.path()});
    Words failures = fields_of(report["findings"], {"kind"});
    std::erase_if(failures, is_benign);
    EXPECT_EQ(failures.empty(), !damaged.contains(name)) << name << report["findings"];
    // That one was edited, and has two pids.
    if ((name.starts_with("tracelens") || name.starts_with("hta")) &&
        name != "hta-triton-kernel.json.gz") {
      EXPECT_THAT(report["processes"], SizeIs(1)) << name;
    }
    ++count;
  }
  EXPECT_GT(count, 0);
}

INSTANTIATE_TEST_SUITE_P(Corpus, RealTraces,
                         Values("chrome-json/chrome", "chrome-json/clang", "chrome-json/kineto",
                                "chrome-json/ml", "chrome-json/rocprof", "ctf-1.8", "folded",
                                "otlp", "perfetto", "rocprofv3-json", "rpd", "triton"));

}  // namespace
}  // namespace skein::test
