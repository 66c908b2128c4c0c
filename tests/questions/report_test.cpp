#include "questions/report.hpp"

#include <gmock/gmock.h>

#include "support/scripted.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

questions::Report report_on(Sketch& sketch) {
  const Scratch scratch;
  sketch.save(scratch / "t.skein");
  return report_of(scratch / "t.skein");
}

TEST(Report, ZonesAreGroupedByName) {
  Sketch sketch;
  sketch.begin(0, "outer");
  for (Nanos i = 1; i <= 100; ++i) {
    sketch.zone(1000 * i, 1000 * i + i, "inner", 1 + i % 2);
    if (i % 30 == 0) sketch.next_parcel();
  }
  sketch.end(200'000);
  const questions::Report report = report_on(sketch);

  const auto figures = [](const questions::TimeRow& r) {
    return std::tuple(r.name, r.count, r.total, r.self, r.mean, r.min, r.p50, r.p99, r.max);
  };
  ASSERT_EQ(report.zones.size(), 2);
  EXPECT_EQ(figures(report.zones[0]), std::tuple("outer", 1, 200'000, 200'000 - 2550, 200'000,
                                                 200'000, 200'000, 200'000, 200'000));
  EXPECT_EQ(figures(report.zones[1]), std::tuple("inner", 100, 5050, 5050, 51, 1, 50, 99, 100));
}

TEST(Report, BusyTimeIsAUnionAndGapsAreNotIdle) {
  Sketch sketch;
  sketch.kernel(100, 200, "a");
  sketch.kernel(150, 300, "b", 0, 2);
  sketch.kernel(160, 170, "b");
  sketch.kernel(1000, 1100, "a");
  sketch.parcel().gpu_ranges = {{sketch.new_id(), 1, GpuRangeKind::submit, "submit", 0, 2000}};
  sketch.parcel().gaps = {{0, GapKind::paused, 250, 150},
                          {1, GapKind::gpu_dropped, 350, 100, 1},
                          {1, GapKind::stalled, 600, 100}};
  const questions::Report report = report_on(sketch);

  const questions::DeviceRow& device = report.devices.at(0);
  EXPECT_EQ(std::tuple(device.operations, device.busy, device.unknown, device.idle),
            std::tuple(4, 300, 150, 550));
  EXPECT_EQ(std::tuple(report.gpu_ops.at(0).name, report.gpu_ops.at(0).total),
            std::tuple("a", 200));
  EXPECT_EQ(std::tuple(report.gpu_ops.at(1).name, report.gpu_ops.at(1).total),
            std::tuple("b", 160));
}

TEST(Report, EndlessNamesShareARow) {
  Sketch sketch;
  for (Nanos i = 0; i < 50'010; ++i) sketch.zone(i, i + 1, "request " + std::to_string(i));
  const questions::Report report = report_on(sketch);
  EXPECT_EQ(report.zones.size(), 50'001);
  EXPECT_EQ(std::tuple(report.zones[0].name, report.zones[0].count),
            std::tuple("(other names)", 10));
  EXPECT_EQ(finding_counts(report.findings), (Counts{{"too_many_names", 1}}));
}

}  // namespace
}  // namespace skein::test
