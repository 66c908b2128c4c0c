#include "render/report_json.hpp"

#include "model/finding_kinds.hpp"
#include "render/diagnosis.hpp"
#include "render/evidence.hpp"
#include "render/memory.hpp"
#include "render/requests_json.hpp"
#include "render/samples.hpp"

namespace skein::render {
namespace {

using analysis::Report;
using analysis::TimeRow;

void write_trace(Json& json, const TraceInfo& info) {
  json.key("trace").object([&] {
    json.field("command", info.command)
        .field("host", info.host)
        .field("state", name_of(info.state))
        .field("duration_ns", info.end - info.start);
    if (info.has_date()) json.field("start_unix_ns", info.start + info.unix_offset);
  });
}

void write_totals(Json& json, const Report& report) {
  const Report::Totals& totals = report.totals;
  json.key("totals").object([&] {
    json.field("zones", totals.zones)
        .field("async_zones", totals.async_zones)
        .field("gpu_ops", totals.gpu_ops)
        .field("marks", totals.marks)
        .field("messages", totals.messages)
        .field("frames", totals.frames)
        .field("counter_samples", totals.counter_samples)
        .field("allocator_calls", totals.allocator_calls)
        .field("cpu_samples", report.samples.all.samples)
        .field("links", totals.links)
        .field("requests", totals.requests)
        .field("batches", totals.batches)
        .field("gaps", totals.gaps)
        .field("dropped", totals.dropped);
  });
}

void write_processes(Json& json, const Report& report) {
  json.rows("processes", report.processes, [&](const Process& process) {
    json.field("pid", process.pid)
        .field("parent_pid", process.parent_pid)
        .field("name", process.name)
        .field("command", process.command)
        .field("ending", name_of(process.ending));
    if (const std::optional<int64_t> rank = rank_of(process)) json.field("rank", *rank);
    if (process.ending == Ending::exited) json.field("exit_status", process.status);
    if (process.ending == Ending::signaled) json.field("signal", process.status);
  });
  json.rows("threads", report.threads, [&](const analysis::ThreadRow& row) {
    json.field("pid", row.pid)
        .field("tid", row.thread.tid)
        .field("name", row.thread.name)
        .field("recorded", row.recorded)
        .field("dropped", row.dropped);
    json.key("was_in").array([&] {
      for (const std::string& name : row.was_in) json.value(name);
    });
  });
}

Json& write_times(Json& json, const TimeRow& row) {
  return json.field("name", row.name)
      .field("count", row.count)
      .field("total_ns", row.total)
      .field("mean_ns", row.mean)
      .field("min_ns", row.min)
      .field("p50_ns", row.p50)
      .field("p99_ns", row.p99)
      .field("max_ns", row.max)
      .field("exact_percentiles", row.exact);
}

}  // namespace

void write_findings(Json& json, const std::vector<Finding>& findings) {
  json.rows("findings", findings, [&](const Finding& finding) {
    json.field("kind", finding.kind).field("count", finding.count).field("detail", finding.detail);
    const FindingKind& kind = finding_kind(finding.kind);
    json.field("severity", name_of(kind.severity)).field("remedy", kind.remedy);
  });
}

std::string report_json(const Report& report) {
  Json json;
  json.object([&] {
    json.field("version", 1);
    write_trace(json, report.info);
    write_totals(json, report);
    write_diagnosis(json, report);
    write_processes(json, report);
    json.rows("zones", report.zones, [&](const TimeRow& row) {
      write_times(json, row).field("self_ns", row.self).field("unfinished", row.unfinished);
    });
    json.rows("async_zones", report.async_zones, [&](const TimeRow& row) {
      write_times(json, row).field("unfinished", row.unfinished);
    });
    json.rows("gpu_ops", report.gpu_ops, [&](const TimeRow& row) {
      write_times(json, row).field("kind", row.kind).field("bytes", row.bytes);
    });
    json.rows("gpu_ranges", report.gpu_ranges, [&](const TimeRow& row) {
      write_times(json, row).field("kind", row.kind).field("unfinished", row.unfinished);
    });
    json.rows("devices", report.devices, [&](const analysis::DeviceRow& row) {
      json.field("name", row.name)
          .field("api", row.api)
          .field("operations", row.operations)
          .field("span_ns", row.span())
          .field("busy_ns", row.busy)
          .field("compute_ns", row.compute)
          .field("communication_ns", row.communication)
          .field("copies_ns", row.copies)
          .field("overlap_ns", row.overlap)
          .field("idle_ns", row.idle)
          .field("unknown_ns", row.unknown)
          .field("clock_error_ns", row.clock_error);
    });
    json.rows("counters", report.counters, [&](const analysis::CounterRow& row) {
      json.field("name", row.name)
          .field("samples", row.samples)
          .field("min", row.min)
          .field("max", row.max)
          .field("last", row.last);
    });
    json.rows("gaps", report.gaps, [&](const analysis::GapRow& row) {
      json.field("kind", name_of(row.gap.kind))
          .field("pid", row.pid)
          .field("tid", row.tid)
          .field("start_ns", row.gap.start - report.info.start)
          .field("duration_ns", row.gap.duration)
          .field("events", row.gap.events);
    });
    write_requests(json, report);
    write_evidence(json, report);
    write_memory(json, report);
    write_samples(json, report.samples);
    write_findings(json, report.findings);
  });
  return json.text();
}

}  // namespace skein::render
