#include "render/report_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/units.hpp"
#include "model/vocabulary.hpp"
#include "render/diagnosis.hpp"
#include "render/evidence.hpp"
#include "render/memory.hpp"
#include "render/requests_text.hpp"
#include "render/samples.hpp"

namespace skein::render {
namespace {

using analysis::Report;
using analysis::ThreadRow;
using analysis::TimeRow;
using Kind = Table::Kind;

std::string count_unless_zero(uint64_t count) {
  return count == 0 ? "" : format_count(count);
}

std::string number(double value) {
  constexpr double largest_plain = 1e15;
  return std::abs(value) < largest_plain && value == std::floor(value)
             ? (value < 0 ? "-" : "") + format_count(static_cast<uint64_t>(std::abs(value)))
             : fmt::format("{:.6g}", value);
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

bool ended_well(const Process& process) {
  return process.ending == Ending::exec ||
         (process.ending == Ending::exited && process.status == 0);
}

// Most other formats tell neither parent nor ending.
bool is_told(const Process& process) {
  return process.parent_pid != 0 || process.ending != Ending::none;
}

class ReportPage {
 public:
  ReportPage(Page& page, const Report& report) : report_(report), page_(page) {}

  void write() {
    overview();
    if (page_.wants("diagnosis")) write_diagnosis(page_, report_);
    if (page_.wants("processes")) {
      processes();
      threads();
    }
    if (page_.wants("requests")) write_requests(page_, report_);
    write_evidence(page_, report_);
    if (page_.wants("zones")) {
      times("Zones", "zone", report_.zones);
      times("Async zones", "zone", report_.async_zones);
    }
    if (page_.wants("kernels")) {
      times("GPU operations", "operation", report_.gpu_ops);
      times("GPU labels and zones", "range", report_.gpu_ranges);
      devices();
    }
    if (page_.wants("samples")) write_samples(page_, report_.samples);
    if (page_.wants("memory")) write_memory(page_, report_);
    if (page_.wants("counters")) counters();
    gaps();
    page_.findings(report_.findings);
  }

 private:
  void overview() {
    const TraceInfo& info = report_.info;
    const Report::Totals& totals = report_.totals;
    if (!info.command.empty()) page_.line(info.command);

    std::vector<std::string> parts;
    const auto add = [&](uint64_t count, std::string_view noun) {
      if (count > 0) parts.push_back(format_count(count, noun));
    };
    add(totals.requests, "request");
    add(totals.zones, "zone");
    add(totals.async_zones, "async zone");
    add(totals.gpu_ops, "GPU operation");
    add(report_.samples.all.samples, "CPU sample");
    add(totals.frames, "frame");
    add(totals.marks, "mark");
    add(totals.messages, "message");
    add(totals.counter_samples, "counter sample");
    add(totals.allocator_calls, "allocator call");
    add(totals.links, "link");
    const size_t threads = std::ranges::count_if(report_.threads, [](const ThreadRow& row) {
      return !row.thread.properties.contains(made_up_property);
    });
    page_.paragraph(
        fmt::format("{}, {}, {}: {}", format_duration(info.end - info.start),
                    format_count(report_.processes.size(), "process"),
                    format_count(std::max(threads, report_.samples.threads.size()), "thread"),
                    parts.empty() ? "no events" : joined(parts, ", ")));
    if (info.state == TraceState::recording) page_.paragraph("It is still being recorded.");
  }

  void processes() {
    std::vector<Process> rows = report_.processes;
    if (rows.size() == 1 && (ended_well(rows[0]) || !is_told(rows[0]))) return;
    // What went wrong must not be among the rows that are left out.
    if (page_.room_for(rows.size()) < rows.size()) {
      std::stable_partition(rows.begin(), rows.end(), [](auto& row) { return !ended_well(row); });
    }
    page_.section(
        "Processes",
        {{"pid"}, {"parent", Kind::figure, 1}, {"ending", Kind::word}, {"command", Kind::name}},
        rows, [&](const Process& process) -> Cells {
          return {process.pid == 0 ? "" : std::to_string(process.pid),
                  is_told(process) ? std::to_string(process.parent_pid) : "",
                  is_told(process) ? ending_text(process, report_.info.state) : "",
                  process.command.empty() ? process.name : process.command};
        });
  }

  // Only those with something to tell.
  void threads() {
    std::vector<ThreadRow> rows = report_.threads;
    std::erase_if(rows,
                  [](const ThreadRow& row) { return row.was_in.empty() && row.dropped == 0; });
    const bool is_running = report_.info.state == TraceState::recording;
    page_.section("Threads",
                  {{"tid"},
                   {"pid", Kind::figure, 2},
                   {"thread", Kind::name},
                   {"recorded", Kind::figure, 1},
                   {"dropped"},
                   {is_running ? "is in" : "was in", Kind::name}},
                  rows, [&](const ThreadRow& row) -> Cells {
                    return {std::to_string(row.thread.tid),
                            std::to_string(row.pid),
                            row.thread.name,
                            format_count(row.recorded),
                            count_unless_zero(row.dropped),
                            joined(row.was_in, " > ")};
                  });
  }

  void times(std::string_view title, const std::string& noun, const std::vector<TimeRow>& rows) {
    const bool has_self = &rows == &report_.zones;
    page_.section(
        title,
        {{noun, Kind::name},
         {"kind", Kind::word, 5},
         {"count"},
         {"total"},
         {"self", Kind::figure, 1},
         {"mean", Kind::figure, 4},
         {"p50", Kind::figure, 6},
         {"p99", Kind::figure, 3},
         {"max", Kind::figure, 2},
         {"bytes", Kind::figure, 7},
         {"unfinished", Kind::figure, 8}},
        rows,
        [&](const TimeRow& row) -> Cells {
          return {row.name,
                  std::string(row.kind),
                  format_count(row.count),
                  format_duration(row.total),
                  has_self ? format_duration(row.self) : "",
                  format_duration(row.mean),
                  format_duration(row.p50),
                  format_duration(row.p99),
                  format_duration(row.max),
                  row.bytes == 0 ? "" : format_bytes(row.bytes),
                  count_unless_zero(row.unfinished)};
        },
        [](const TimeRow& row) { return lead_to(row.name, static_cast<double>(row.total)); });
    const bool is_damaged = std::any_of(report_.gaps.begin(), report_.gaps.end(),
                                        [](auto& row) { return row.gap.kind == GapKind::missing; });
    if (!rows.empty() && (report_.totals.dropped > 0 || is_damaged)) {
      page_.note("Events are missing (see Gaps), so counts and totals may be too low.");
    }
  }

  void devices() {
    page_.section("Devices, from first operation to last",
                  {{"device", Kind::name},
                   {"api", Kind::word, 4},
                   {"operations", Kind::figure, 3},
                   {"busy"},
                   {"idle"},
                   {"unknown"},
                   {"use", Kind::figure, 1},
                   {"clock error", Kind::figure, 2}},
                  report_.devices, [](const analysis::DeviceRow& row) -> Cells {
                    return {row.name,
                            row.api,
                            format_count(row.operations),
                            format_duration(row.busy),
                            format_duration(row.idle),
                            row.unknown == 0 ? "" : format_duration(row.unknown),
                            percent(row.busy, row.busy + row.idle),
                            row.clock_error == 0 ? "" : format_duration(row.clock_error)};
                  });
  }

  void counters() {
    page_.section(
        "Counters",
        {{"counter", Kind::name},
         {"samples", Kind::figure, 2},
         {"min", Kind::figure, 1},
         {"max"},
         {"last"}},
        report_.counters,
        [](const analysis::CounterRow& row) -> Cells {
          const auto text = [&](double value) {
            const bool is_size =
                row.name == resident_counter || row.name.starts_with(live_bytes_prefix);
            return is_size && value >= 0 && value < 1e19
                       ? format_bytes(static_cast<uint64_t>(value))
                       : number(value);
          };
          return {row.name, format_count(row.samples), text(row.min), text(row.max),
                  text(row.last)};
        },
        [](const analysis::CounterRow& row) { return lead_to(row.name); });
  }

  void gaps() {
    page_.section(
        "Gaps", {{"kind", Kind::word}, {"at"}, {"length"}, {"tid", Kind::figure, 1}, {"events"}},
        report_.gaps,
        [&](const analysis::GapRow& row) -> Cells {
          return {std::string(name_of(row.gap.kind)),
                  format_duration(row.gap.start - report_.info.start),
                  format_duration(row.gap.duration), row.tid == 0 ? "" : std::to_string(row.tid),
                  count_unless_zero(row.gap.events)};
        },
        [](const analysis::GapRow& row) { return lead_to(row.gap.start, row.gap.duration); });
  }

  const Report& report_;
  Page& page_;
};

}  // namespace

void write_report(Page& page, const Report& report) {
  ReportPage(page, report).write();
}

std::string report_text(const Report& report, const TextStyle& style) {
  const auto text_with = [&](decltype(style.sections) sections) {
    TextPage page({style.width, style.rows, style.bold_headings, std::move(sections)});
    write_report(page, report);
    return page.text();
  };
  TextPage notes(style);
  for (const std::string& section : style.sections) {
    // Findings are always shown.
    if (section == "findings" || text_with({section}) != text_with({"findings"})) continue;
    std::string note = "Nothing to show in " + section +
                       ": the trace has no such events, or the options leave none.";
    if (section == "by-module") note += " PyTorch writes modules with with_stack=True.";
    if (section == "by-shape") note += " PyTorch writes shapes with record_shapes=True.";
    notes.paragraph(note);
  }
  return text_with(style.sections) + (notes.text().empty() ? "" : "\n") + notes.text();
}

std::string ending_text(const Process& process, TraceState state) {
  switch (process.ending) {
    case Ending::exited:
      return fmt::format("exited with {}", process.status);
    case Ending::signaled:
      if (const char* name = sigabbrev_np(process.status))
        return fmt::format("killed by SIG{}", name);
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

}  // namespace skein::render
