#include "render/evidence.hpp"

namespace skein::render {
namespace {

using analysis::Report;

void write_shares(Json& json, const Report& report) {
  const analysis::GpuFigures& gpu = report.evidence.gpu;
  for (const auto& [key, rows] : {std::pair("gpu_idle", &gpu.idle),
                                  {"gpu_families", &gpu.families},
                                  {"gpu_by_zone", &gpu.by_zone},
                                  {"gpu_by_module", &gpu.by_module},
                                  {"gpu_by_operator", &gpu.by_operator},
                                  {"gpu_by_shape", &gpu.by_shape},
                                  {"start_up", &report.evidence.start_up},
                                  {"critical_path", &report.evidence.critical_path},
                                  {"collectives", &report.ranks.waits}}) {
    json.rows(key, *rows, [&](const analysis::ShareRow& row) {
      json.field("kind", row.kind)
          .field("name", row.name)
          .field("count", row.sum.count)
          .field("time_ns", row.sum.time)
          .field("longest_ns", row.sum.longest)
          .field("longest_at_ns",
                 row.sum.longest == 0 ? 0 : row.sum.longest_at - report.info.start);
    });
  }
}

void write_launches(Json& json, const analysis::GpuFigures& gpu) {
  json.field("gpu_launched_ns", gpu.launched.time);
  for (const auto& [key, figures] :
       {std::pair("launch_latency", &gpu.launch_latency), {"launch_delay", &gpu.launch_delay}}) {
    json.key(key).object([&, spread = figures] {
      json.field("count", spread->count);
      if (spread->count > 0)
        json.field("p50_ns", spread->p50).field("p99_ns", spread->p99).field("max_ns", spread->max);
    });
  }
  json.rows("queues", gpu.queues, [&](const analysis::QueueRow& row) {
    json.field("device", row.device)
        .field("name", row.name)
        .field("operations", row.operations)
        .field("host_wait_ns", row.host_wait)
        .field("kernel_wait_ns", row.kernel_wait)
        .field("other_wait_ns", row.other_wait);
  });
}

void write_steps(Json& json, const Report& report) {
  json.rows("steps", report.evidence.steps, [&](const analysis::StepRow& row) {
    json.field("name", row.name)
        .field("count", row.all.count)
        .field("total_ns", row.all.time)
        .field("p50_ns", row.p50)
        .field("p99_ns", row.p99)
        .field("max_ns", row.all.longest)
        .field("max_at_ns", row.all.longest_at - report.info.start)
        .field("slow", row.slow.count);
    json.rows("differences", row.differences, [&](const auto& each) {
      json.field("name", each.name)
          .field("slow_ns", each.in_slow)
          .field("typical_ns", each.in_typical)
          .field("on_other_threads", each.on_other_threads);
    });
  });
}

void write_ranks(Json& json, const Report& report) {
  json.rows("ranks", report.ranks.ranks, [&](const analysis::RankRow& row) {
    json.field("rank", row.rank)
        .field("collectives", row.collectives)
        .field("in_collectives_ns", row.in_collectives)
        .field("waited_ns", row.waited)
        .field("times_last", row.times_last)
        .field("caused_ns", row.caused.time)
        .field("straggler", report.ranks.stragglers.contains(row.rank));
  });
  json.rows("clocks", report.alignments, [&](const Alignment& row) {
    json.field("host", row.host).field("method", row.method).field("offset_ns", row.offset);
    if (row.rank) json.field("rank", *row.rank);
    if (row.error) json.field("error_ns", *row.error);
  });
}

}  // namespace

void write_evidence(Json& json, const Report& report) {
  write_shares(json, report);
  write_launches(json, report.evidence.gpu);
  write_steps(json, report);
  write_ranks(json, report);
  json.rows("locks", report.locks, [&](const analysis::LockRow& row) {
    json.field("name", row.name)
        .field("count", row.holds.count)
        .field("wait_ns", row.waits.total)
        .field("p99_wait_ns", row.waits.p99)
        .field("max_wait_ns", row.waits.max)
        .field("hold_ns", row.holds.total)
        .field("max_hold_ns", row.holds.max);
  });
}

}  // namespace skein::render
