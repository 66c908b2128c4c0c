#include <sstream>

#include "answers/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

std::string kineto(const std::string& name) {
  return in_corpus("chrome-json/kineto/" + name + ".json.gz");
}

nlohmann::json row_named(const nlohmann::json& rows, const std::string& name) {
  return *std::find_if(rows.begin(), rows.end(),
                       [&](const nlohmann::json& row) { return row["name"] == name; });
}

std::vector<double> figures_of_mtia() {
  const nlohmann::json report = report_json({kineto("hta-mtia"), "--hta"});
  const nlohmann::json& device = report["devices"][0];
  const auto percent = [&](double time) { return 100 * time / device["span_ns"].get<double>(); };
  const auto micros = [](const nlohmann::json& time) { return time.get<double>() / 1000; };
  std::vector<double> figures = {
      percent(device["idle_ns"]),
      percent(device["compute_ns"]),
      percent(device["busy_ns"].get<double>() - device["compute_ns"].get<double>()),
      micros(device["compute_ns"]),
      micros(row_named(report["gpu_ops"], "add-dtype_Float")["total_ns"]),
      micros(row_named(report["gpu_ops"], "dma_request")["total_ns"])};
  std::istringstream launch(ask_skein({kineto("hta-mtia")}, R"(
    select launch_dur_ns / 1e3, dur_ns / 1e3, max(start_ns - launch_start_ns - launch_dur_ns, 0) / 1e3
    from args join gpu_ops on id = event_id where key = 'correlation' and value = 423)")
                                .at(0));
  for (std::string cell; std::getline(launch, cell, '|');) figures.push_back(std::stod(cell));
  figures.push_back(micros(row_named(report["queues"], "stream 1")["host_wait_ns"]));
  return figures;
}

// HTA drops the annotations that begin after the last step has begun, those of the GPU too.
std::vector<double> figures_of_ns_resolution() {
  const std::string last_step =
      "(select max(start_ns) from zones where name glob 'ProfilerStep#*')";
  std::vector<double> figures = {
      report_json({kineto("hta-ns-resolution"), "--hta"})["totals"]["gpu_ops"]};
  for (const std::string& query : Words{"select count(distinct name) from zones where category = "
                                        "'user_annotation' and start_ns < " +
                                            last_step,
                                        "select count(distinct name) from gpu_ranges where name "
                                        "not glob 'ProfilerStep*' and start_ns < " +
                                            last_step,
                                        "select count(*) from gpu_ranges r join gpu_ops o on "
                                        "o.queue = r.queue and o.start_ns >= r.start_ns and "
                                        "o.start_ns < r.start_ns + r.dur_ns where r.name = "
                                        "'Optimizer.step#SGD.step' and r.start_ns < " +
                                            last_step}) {
    figures.push_back(std::stod(ask_skein({kineto("hta-ns-resolution")}, query).at(0)));
  }
  return figures;
}

TEST(KnownAnswers, AreThoseOfHolisticTraceAnalysis) {
  REQUIRE_CORPUS();
  std::vector<double> figures = figures_of_mtia();
  for (const double figure : figures_of_ns_resolution()) figures.push_back(figure);
  const Rows lines = lines_of(read_file(in_corpus("hta-expected.tsv")));
  ASSERT_EQ(lines.size(), 1 + figures.size());
  for (size_t i = 0; i < figures.size(); ++i) {
    const std::string& line = lines[i + 1];
    double expected = 0;
    double tolerance = 0;
    std::istringstream(line.substr(line.find('\t', line.find('\t') + 1))) >> expected >> tolerance;
    EXPECT_NEAR(figures[i], expected, tolerance) << line;
  }
}

TEST(KnownAnswers, QwenIsBusyWithUnfusedKernels) {
  REQUIRE_CORPUS();
  const nlohmann::json report =
      report_json({kineto("tracelens-h100-qwen"), "--section", "by-shape"});
  EXPECT_THAT(fields_of(report["diagnosis"], {"cause", "subject"}),
              ElementsAre("elementwise|nn.Module: Qwen2Attention_N"));
  EXPECT_THAT(report["diagnosis"][0]["text"].get<std::string>(), HasSubstr("Qwen2RMSNorm_N"));
  const double launched = report["gpu_launched_ns"];
  EXPECT_EQ(launched, 31'905'473);
  EXPECT_NEAR(
      row_named(report["gpu_by_module"], "nn.Module: Qwen2RMSNorm_N")["time_ns"].get<double>() /
          launched,
      0.231, 0.001);
  EXPECT_THAT(report["gpu_by_shape"][0]["name"].get<std::string>(),
              ContainsRegex("^aten::[a-z_]+ \\[\\[[0-9]+,"));
  EXPECT_THAT(ask_skein({kineto("tracelens-h100-qwen")},
                        "select family, count(*) from gpu_ops where launch_id not null group by 1 "
                        "order by sum(dur_ns) desc limit 2"),
              ElementsAre("elementwise|736", "gemm|169"));
}

TEST(KnownAnswers, AlexNetStartsUpAndThenAllocates) {
  REQUIRE_CORPUS();
  EXPECT_THAT(fields_of(report_json({kineto("hta-alexnet")})["diagnosis"], {"cause"}),
              ElementsAre("start_up", "allocator"));
}

TEST(KnownAnswers, ResNetHasSlowAllReducesAndTheGpuSetsItsPace) {
  REQUIRE_CORPUS();
  const nlohmann::json report = report_json({kineto("tracelens-mi300-resnet-ddp")});
  ASSERT_THAT(fields_of(report["diagnosis"], {"cause"}), ElementsAre("communication"));
  EXPECT_THAT(report["diagnosis"][0]["text"].get<std::string>(),
              AllOf(HasSubstr("1.97 GB/s"), HasSubstr("ms on the GPU"),
                    HasSubstr("cannot tell a slow link from a late peer")));
  EXPECT_NEAR(report["steps"][0]["p50_ns"].get<double>(), 16e6, 0.5e6);
  EXPECT_NEAR(report["steps"][0]["gpu_p50_ns"].get<double>(), 19e6, 0.5e6);
  EXPECT_NEAR(report["efficiency"][0]["bytes_per_second"].get<double>(), 2e9, 0.05e9);
  EXPECT_NEAR(report["efficiency"][1]["bytes_per_second"].get<double>(), 0.85e9, 0.01e9);
  EXPECT_THAT(ask_skein({kineto("tracelens-mi300-resnet-ddp")},
                        "select round(bytes / 1e6, 1), count(*) from gpu_ops where collective "
                        "not null and bytes > 1e6 group by 1"),
              ElementsAre("5.7|3", "17.6|3"));
}

TEST(KnownAnswers, ATraceOfCollectivesAloneHasItsStragglerAndNoIdleGpu) {
  REQUIRE_CORPUS();
  EXPECT_THAT(
      fields_of(report_json({kineto("merged-ranks-nccl")})["diagnosis"], {"cause", "subject"}),
      ElementsAre("straggler|rank 3"));
  EXPECT_THAT(
      ask_skein({kineto("merged-ranks-nccl")}, "select count(*) from gpu_ops where bytes = 0"),
      ElementsAre("0"));
}

}  // namespace
}  // namespace skein::test
