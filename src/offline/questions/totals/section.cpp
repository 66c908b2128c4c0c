#include <fmt/format.h>
#include <cmath>
#include <cstring>

#include "base/old_glibc.hpp"
#include "base/units.hpp"
#include "model/vocabulary.hpp"
#include "questions/sections.hpp"

namespace skein::questions {
namespace {

std::string number_text(double value) {
  constexpr double largest_plain = 1e15;
  return std::abs(value) < largest_plain && value == std::floor(value)
             ? (value < 0 ? "-" : "") + format_count(static_cast<uint64_t>(std::abs(value)))
             : fmt::format("{:.6g}", value);
}

bool ended_well(const Process& process) {
  return process.ending == Ending::exec ||
         (process.ending == Ending::exited && process.status == 0);
}

// Most other formats tell neither parent nor ending.
bool is_told(const Process& process) {
  return process.parent_pid != 0 || process.ending != Ending::none;
}

std::string ending_text(const Process& process, TraceState state) {
  switch (process.ending) {
    case Ending::exited:
      return fmt::format("exited with {}", process.status);
    case Ending::signaled:
      if (const std::string_view name = name_of_signal(process.status); !name.empty())
        return fmt::format("killed by {}", name);
      return fmt::format("killed by signal {}", process.status);
    case Ending::exec:
      return "replaced by exec";
    case Ending::unknown:
      return "ended, status unknown";
    case Ending::none:
      break;
  }
  if (state == TraceState::recording) return "running";
  return state == TraceState::closed ? "outlasted the trace" : "no end was recorded";
}

void write_threads(Page& page, const Report& report) {
  const auto has_nothing_to_tell = [](const ThreadRow& thread) {
    return thread.was_in.empty() && thread.dropped == 0;
  };
  const bool is_running = report.info.state == TraceState::recording;
  page.list("threads", "Threads", page.without(report.threads, has_nothing_to_tell),
            [&](Fields& row, const ThreadRow& thread) {
              row.id("tid", "tid", thread.thread.tid)
                  .id("pid", {"pid", 2}, thread.pid)
                  .name("name", "thread", thread.thread.name)
                  .count("recorded", {"recorded", 1}, thread.recorded)
                  .count("dropped", unless_zero("dropped"), thread.dropped)
                  .name("", is_running ? "is in" : "was in",
                        fmt::to_string(fmt::join(thread.was_in, " > ")));
              page.texts("was_in", thread.was_in);
            });
}

// Only nested zones have self time, and only GPU work has kinds. Operations have bytes, and always
// end.
void write_times(Page& page, const Report& report, std::string_view key, std::string_view title,
                 const char* noun, const std::vector<TimeRow>& rows) {
  const bool are_operations = &rows == &report.gpu_ops;
  Lead::Kind kind = are_operations ? Lead::Kind::operations : Lead::Kind::zones;
  if (&rows == &report.gpu_ranges) kind = Lead::Kind::ranges;
  if (&rows == &report.async_zones) kind = Lead::Kind::async;
  page.list(key, title, rows, [&](Fields& row, const TimeRow& times) {
    row.name("name", noun, times.name);
    if (are_operations || &rows == &report.gpu_ranges) row.word("kind", {"kind", 5}, times.kind);
    row.count("count", "count", times.count).time("total_ns", "total", times.total);
    if (&rows == &report.zones) row.time("self_ns", {"self", 1}, times.self);
    row.time("mean_ns", {"mean", 4}, times.mean)
        .field("min_ns", times.min)
        .time("p50_ns", {"p50", 6}, times.p50)
        .time("p99_ns", {"p99", 3}, times.p99)
        .time("max_ns", {"max", 2}, times.max)
        .field("exact_percentiles", times.exact)
        .leads_to(lead_to(kind, times.name, static_cast<double>(times.total)));
    are_operations ? row.bytes("bytes", unless_zero({"bytes", 7}), times.bytes)
                   : row.count("unfinished", unless_zero({"unfinished", 8}), times.unfinished);
  });
  const bool is_damaged = std::ranges::any_of(
      report.gaps, [](const GapRow& row) { return row.gap.kind == GapKind::missing; });
  if (!rows.empty() && (report.totals.dropped > 0 || is_damaged))
    page.note("Events are missing (see Gaps), so counts and totals may be too low.");
}

// A process may be too short for its thread to be seen.
std::string threads_text(const Report& report) {
  const size_t with_events = std::ranges::count_if(report.threads, [](const ThreadRow& row) {
    return !row.thread.properties.contains(made_up_property);
  });
  const size_t seen = std::max(with_events, report.samples.threads.size());
  const bool lacks_some = seen < report.processes.size() && report.samples.all.samples > 0;
  return format_count(seen, "thread") + (lacks_some ? " seen" : "");
}

}  // namespace

bool has_failed(const Process& process) {
  return is_told(process) && !ended_well(process) && process.ending != Ending::unknown;
}

void write_overview(Page& page, const Report& report) {
  const TraceInfo& info = report.info;
  page.object("trace", [&] {
    page.field("command", info.command)
        .field("host", info.host)
        .field("state", name_of(info.state))
        .field("duration_ns", info.end - info.start);
    if (info.has_date()) page.field("start_unix_ns", info.start + info.unix_offset);
  });

  std::vector<std::string> parts;
  const auto add = [&](std::string_view key, uint64_t count, std::string_view noun = {}) {
    page.field(key, count);
    if (count > 0 && !noun.empty()) parts.push_back(format_count(count, noun));
  };
  const Report::Totals& totals = report.totals;
  page.object("totals", [&] {
    add("requests", totals.requests, "request");
    add("zones", totals.zones, "zone");
    add("async_zones", totals.async_zones, "async zone");
    add("gpu_ops", totals.gpu_ops, "GPU operation");
    add("cpu_samples", report.samples.all.samples, "CPU sample");
    uint64_t waits = 0;
    for (const WaitSite& site : report.waits.sites)
      waits += site.reason == WaitReason::preempted ? 0 : site.count;
    add("cpu_waits", waits, "wait");
    add("frames", totals.frame_marks, totals.frames == 0 ? "frame mark" : "");
    if (totals.frames > 0) parts.push_back(format_count(totals.frames, "frame"));
    add("marks", totals.marks, "mark");
    add("messages", totals.messages, "message");
    add("counter_samples", totals.counter_samples, "counter sample");
    add("allocator_calls", totals.allocator_calls, report.is_timeless ? "" : "allocator call");
    if (report.is_timeless && totals.allocator_calls > 0) parts.emplace_back("memory");
    add("links", totals.links, "link");
    add("batches", totals.batches);
    add("gaps", totals.gaps);
    add("dropped", totals.dropped);
  });

  if (parts.empty())
    parts = {report.waits.sites.empty() ? "no events" : "waits that began earlier"};
  if (!info.command.empty()) page.line(info.command);
  page.paragraph(fmt::format(
      "{}, {}, {}: {}", report.is_timeless ? "No times" : format_duration(info.end - info.start),
      format_count(report.processes.size(), "process"), threads_text(report),
      fmt::join(parts, ", ")));
  if (info.state == TraceState::recording) page.paragraph("It is still being recorded.");
}

void write_processes(Page& page, const Report& report) {
  // The tree has the descendants that recorded nothing themselves, and did not fail.
  std::set<Key> recording;
  for (const ThreadRow& row : report.threads) recording.insert(row.thread.process);
  std::vector<Process> processes = page.without(report.processes, [&](const Process& process) {
    return report.waits.processes.size() > 1 && !recording.contains(process.key) &&
           (process.ending == Ending::unknown || ended_well(process));
  });
  processes = page.without(processes, [&](const Process& process) {
    return processes.size() == 1 && (ended_well(process) || !is_told(process));
  });
  // What went wrong must not be among the rows that are left out.
  if (page.room_for(processes.size()) < processes.size())
    std::ranges::stable_partition(processes, std::not_fn(ended_well));
  page.list("processes", "Processes", processes, [&](Fields& row, const Process& process) {
    row.id("pid", unless_zero("pid"), process.pid)
        .field("parent_pid", process.parent_pid)
        .cell({"parent", 1}, is_told(process) ? std::to_string(process.parent_pid) : "")
        .field("name", process.name)
        .field("command", process.command)
        .field("ending", name_of(process.ending))
        .word("", "ending", is_told(process) ? ending_text(process, report.info.state) : "")
        .name("", "command", process.command.empty() ? process.name : process.command);
    if (const std::optional<int64_t> rank = rank_of(process)) row.field("rank", *rank);
    if (process.ending == Ending::exited) row.field("exit_status", process.status);
    if (process.ending == Ending::signaled) row.field("signal", process.status);
  });
  write_threads(page, report);
}

void write_zones(Page& page, const Report& report) {
  write_times(page, report, "zones", "Zones", "zone", report.zones);
  write_times(page, report, "async_zones", "Async zones", "zone", report.async_zones);
}

void write_kernels(Page& page, const Report& report) {
  write_times(page, report, "gpu_ops", "GPU operations", "operation", report.gpu_ops);
  write_times(page, report, "gpu_ranges", "GPU labels and zones", "range", report.gpu_ranges);
  page.list("devices", "Devices, from first operation to last", report.devices,
            [](Fields& row, const DeviceRow& device) {
              row.name("name", "device", device.name)
                  .word("api", {"api", 4}, device.api)
                  .count("operations", {"operations", 3}, device.operations)
                  .field("span_ns", device.span())
                  .time("busy_ns", "busy", device.busy)
                  .field("compute_ns", device.compute)
                  .field("communication_ns", device.communication)
                  .field("copies_ns", device.copies)
                  .field("overlap_ns", device.overlap)
                  .time("idle_ns", "idle", device.idle)
                  .time("unknown_ns", unless_zero("unknown"), device.unknown)
                  .cell({"use", 1}, percent(device.busy, device.busy + device.idle))
                  .time("clock_error_ns", unless_zero({"clock error", 2}), device.clock_error);
            });
}

void write_counters(Page& page, const Report& report) {
  page.list("counters", "Counters", report.counters, [](Fields& row, const CounterRow& counter) {
    const bool is_size =
        counter.name == resident_counter || counter.name.starts_with(live_bytes_prefix);
    const auto add = [&](const Heading& heading, double value) {
      row.field(heading.text, value)
          .cell(heading, is_size && value >= 0 && value < 1e19
                             ? format_bytes(static_cast<uint64_t>(value))
                             : number_text(value));
    };
    row.name("name", "counter", counter.name).count("samples", {"samples", 2}, counter.samples);
    add({"min", 1}, counter.min);
    add("max", counter.max);
    add("last", counter.last);
    row.leads_to(lead_to(Lead::Kind::counter, counter.name));
  });
}

void write_gaps(Page& page, const Report& report) {
  page.list("gaps", "Gaps", report.gaps, [&](Fields& row, const GapRow& listed) {
    const Gap& gap = listed.gap;
    row.word("kind", "kind", name_of(gap.kind))
        .time("start_ns", "at", gap.start - report.info.start)
        .time("duration_ns", "length", gap.duration)
        .field("pid", listed.pid)
        .id("tid", unless_zero({"tid", 1}), listed.tid)
        .count("events", unless_zero("events"), gap.events)
        .leads_to(lead_to(gap.start, gap.duration).of(Lead::Kind::gaps, listed.pid));
  });
}

void write_findings(Page& page, const Report& report) {
  page.findings(report.findings);
}

}  // namespace skein::questions
