#include <fmt/core.h>

#include "base/units.hpp"
#include "questions/sections.hpp"

namespace skein::questions {
namespace {

void write_launchers(Page& page, const Report& report, const std::string& noun,
                     const std::vector<ShareRow>& rows) {
  const Nanos known = report.evidence.gpu.launched.time;
  write_shares(
      page, report, rows,
      {"gpu_by_" + noun, fmt::format("GPU time by the {} that launched it", noun), noun, known});
  if (const Nanos all = sum_of(report.evidence.gpu.families).time; !rows.empty() && known < all) {
    page.note(fmt::format("Shares are of the {} whose launch is in the trace, out of {}.",
                          format_duration(known), format_duration(all)));
  }
}

}  // namespace

// Scripts have these figures in `devices`.
void write_gpu_time(Page& page, const Report& report) {
  const auto is_unused = [](const DeviceRow& device) { return device.span() == 0; };
  page.list("", "GPU time, from first operation to last", page.without(report.devices, is_unused),
            [](Fields& row, const DeviceRow& device) {
              const auto share = [&](Nanos part) {
                return part == 0 ? "" : percent(part, device.span());
              };
              row.name("", "device", device.name)
                  .time("", {"span", 1}, device.span())
                  .cell("compute", share(device.compute))
                  .cell({"communication", 3}, share(device.communication))
                  .cell({"copies", 4}, share(device.copies))
                  .cell("idle", percent(device.idle, device.span()))
                  .cell("unknown", share(device.unknown))
                  .cell({"overlap", 2},
                        percent(device.overlap, device.overlap + device.communication));
            });
}

void write_idle_time(Page& page, const Report& report) {
  const std::vector<ShareRow>& rows = report.evidence.gpu.idle;
  write_shares(page, report, rows,
               {"gpu_idle", "Why the GPU was idle", "the host was in", sum_of(rows).time, "cause"});
}

void write_queues(Page& page, const Report& report) {
  page.list("queues", "Gaps on each queue", report.evidence.gpu.queues,
            [](Fields& row, const QueueRow& queue) {
              row.name("device", "device", queue.device)
                  .name("name", "queue", queue.name)
                  .count("operations", {"operations", 1}, queue.operations)
                  .time("host_wait_ns", "host wait", queue.host_wait)
                  .time("kernel_wait_ns", "kernel wait", queue.kernel_wait)
                  .time("other_wait_ns", "other", queue.other_wait);
            });
}

void write_queue_waits(Page& page, const Report& report) {
  page.list("queue_waits", "Work that waited for another queue", report.evidence.gpu.queue_waits,
            [&](Fields& row, const QueueWaitRow& wait) {
              row.name("name", "operation", wait.waiter)
                  .name("awaited", "waited for", wait.awaited)
                  .count("count", {"count", 1}, wait.sum.count)
                  .time("wait_ns", "time", wait.sum.time)
                  .time("longest_ns", {"longest", 2}, wait.sum.longest)
                  .time("longest_at_ns", {"at", 3}, wait.sum.longest_at - report.info.start)
                  .leads_to(lead_to_longest(wait.sum));
            });
}

void write_launches(Page& page, const Report& report) {
  const GpuFigures& gpu = report.evidence.gpu;
  page.field("gpu_launched_ns", gpu.launched.time);
  std::vector<Fields> rows;
  const auto add = [&](std::string_view key, std::string_view name, const Spread& spread) {
    if (page.is_for_people() && spread.count == 0) return;
    page.keyed_row(rows, key, [&](Fields& row) {
      row.name("", "launches", name).count("count", {"count", 1}, spread.count);
      if (spread.count == 0) return;
      row.time("p50_ns", "p50", spread.p50)
          .time("p99_ns", {"p99", 2}, spread.p99)
          .time("max_ns", "max", spread.max);
    });
  };
  add("launch_latency", "onto an idle device", gpu.launch_latency);
  add("launch_delay", "all, with their time in the queue", gpu.launch_delay);
  if (!rows.empty()) page.heading("From launch to start");
  page.table_of(rows);
}

// Scripts have these figures in `gpu_ops`.
void write_copies(Page& page, const Report& report) {
  const auto has_no_rate = [](const TimeRow& op) {
    return op.kind != name_of(GpuOpKind::copy) || op.bytes == 0 || op.total <= 0;
  };
  page.list("", "Copies", page.without(report.gpu_ops, has_no_rate),
            [](Fields& row, const TimeRow& copy) {
              row.name("", "copy", copy.name)
                  .count("", {"count", 1}, copy.count)
                  .bytes("", "bytes", copy.bytes)
                  .time("", "time", copy.total)
                  .bytes("", "a second", copy.bytes_per_second())
                  .leads_to(lead_to(Lead::Kind::operations, copy.name));
            });
}

void write_outliers(Page& page, const Report& report) {
  page.list("gpu_outliers", "GPU operations that take far longer than their kind",
            report.evidence.gpu.outliers, [&](Fields& row, const OutlierRow& outlier) {
              row.name("name", "operation", outlier.name)
                  .count("count", "count", outlier.excess.count)
                  .count("among", {"among", 1}, outlier.among)
                  .time("usual_ns", "usual", outlier.usual)
                  .time("excess_ns", "excess", outlier.excess.time)
                  .time("longest_ns", "longest", outlier.excess.longest)
                  .time("longest_at_ns", {"at", 2}, outlier.excess.longest_at - report.info.start)
                  .leads_to(lead_to(Lead::Kind::operations, outlier.name,
                                    static_cast<double>(outlier.excess.time))
                                .within(outlier.excess.longest_at, outlier.excess.longest));
            });
}

void write_families(Page& page, const Report& report) {
  const std::vector<ShareRow>& rows = report.evidence.gpu.families;
  write_shares(page, report, rows,
               {"gpu_families", "GPU time by family", "family", sum_of(rows).time});
}

void write_by_zone(Page& page, const Report& report) {
  write_launchers(page, report, "zone", report.evidence.gpu.by_zone);
}

void write_by_module(Page& page, const Report& report) {
  write_launchers(page, report, "module", report.evidence.gpu.by_module);
}

void write_by_operator(Page& page, const Report& report) {
  write_launchers(page, report, "operator", report.evidence.gpu.by_operator);
}

void write_by_line(Page& page, const Report& report) {
  write_launchers(page, report, "line", report.evidence.gpu.by_line);
  if (report.evidence.gpu.are_lines_estimated)
    page.note("The shares are estimates, since only some launches have their call stacks.");
}

void write_by_shape(Page& page, const Report& report) {
  write_launchers(page, report, "shape", report.evidence.gpu.by_shape);
}

}  // namespace skein::questions
