// What a reader can hand to an Import, beyond what the readers of today do.
#include "formats/import/import.hpp"

#include <gmock/gmock.h>

#include "questions/report.hpp"
#include "support/trace.hpp"

namespace skein::test {
namespace {

TEST(Import, SamplesStacksAndWaitsReachTheReportInAnyOrder) {
  auto import = std::make_unique<Import>();
  import->catalog.processes.state({.key = 1, .pid = 7});
  const StackId main = import->add_frame({}, {.function = "main"}, "/bin/app");
  const StackId parse = import->add_frame(main, {.function = "parse", .file = "a.c", .line = 4});
  EXPECT_EQ(import->add_frame({}, {.function = "main"}, "/bin/app"), main);
  import->add(CpuSample{1, 8, "worker", 3000, 1000, parse});
  import->add(CpuWait{1, 8, "worker", 3500, 700});
  import->add(CpuSample{1, 8, "worker", 1000, 1000, main});
  import->add(CpuSample{1, 8, "worker", 2000, 1000, parse});
  const std::unique_ptr<Feed> feed = std::move(import);

  questions::ReportBuilder builder;
  timeline::replay({&feed, 1}, {}, builder);
  const questions::Report& report = builder.report();
  std::vector<std::string> lines;
  for (const questions::FunctionRow& row : report.samples.functions)
    lines.push_back(row.name + " " + row.module + " " + std::to_string(row.self.time) + " " +
                    std::to_string(row.total.time));
  EXPECT_THAT(lines, testing::ElementsAre("parse  2000 2000", "main app 1000 3000"));
  EXPECT_EQ(report.samples.threads.at(0).blocked, 700);
  EXPECT_EQ(report.info.end - report.info.start, 3200);
  EXPECT_TRUE(
      std::ranges::is_sorted(load_trace({&feed, 1}).events.cpu_samples, {}, &CpuSample::time));
}

}  // namespace
}  // namespace skein::test
