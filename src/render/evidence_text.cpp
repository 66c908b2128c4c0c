#include <fmt/core.h>

#include "base/units.hpp"
#include "render/evidence.hpp"

namespace skein::render {
namespace {

using analysis::DeviceRow;
using analysis::Report;
using analysis::ShareRow;
using Kind = Table::Kind;

std::string spaced(std::string_view word) {
  std::string text(word);
  std::ranges::replace(text, '_', ' ');
  return text;
}

Lead lead_to_longest(const analysis::Sum& sum) {
  if (sum.longest == 0) return {.amount = static_cast<double>(sum.time)};
  return lead_to(sum.longest_at, sum.longest, static_cast<double>(sum.time));
}

class EvidencePage {
 public:
  EvidencePage(Page& page, const Report& report)
      : page_(page), report_(report), gpu_(report.evidence.gpu) {}

  void write() {
    if (page_.wants("gpu")) split();
    if (page_.wants("idle"))
      shares("Why the GPU was idle", "the host was in", gpu_.idle, sum_of(gpu_.idle).time, "cause");
    if (page_.wants("queues", false)) queues();
    if (page_.wants("launches")) launches();
    if (page_.wants("copies")) copies();
    if (page_.wants("start-up")) start_up();
    if (page_.wants("families"))
      shares("GPU time by family", "family", gpu_.families, sum_of(gpu_.families).time);
    for (const auto& [noun, rows] : {std::pair("zone", &gpu_.by_zone),
                                     {"module", &gpu_.by_module},
                                     {"operator", &gpu_.by_operator},
                                     {"shape", &gpu_.by_shape}}) {
      if (page_.wants(std::string("by-") + noun)) launchers(noun, *rows);
    }
    if (page_.wants("locks")) locks();
    if (page_.wants("steps")) steps();
    const std::vector<ShareRow>& path = report_.evidence.critical_path;
    if (page_.wants("critical-path"))
      shares("Critical path", "name", path, sum_of(path).time, "on");
    if (page_.wants("ranks")) ranks();
    if (page_.wants("clocks")) clocks();
  }

 private:
  [[nodiscard]] std::string since_start(Nanos time) const {
    return format_duration(time - report_.info.start);
  }

  void shares(const std::string& title, const std::string& noun, const std::vector<ShareRow>& rows,
              Nanos whole, const std::string& kind = "") {
    page_.section(
        title,
        {{kind.empty() ? noun : kind, kind.empty() ? Kind::name : Kind::word},
         {noun, Kind::name},
         {"time"},
         {"share"},
         {"count", Kind::figure, 1},
         {"longest", Kind::figure, 2},
         {"at", Kind::figure, 3}},
        rows,
        [&](const ShareRow& row) -> Cells {
          return {kind.empty() ? row.name : spaced(row.kind),
                  kind.empty() ? "" : row.name,
                  format_duration(row.sum.time),
                  percent(row.sum.time, whole),
                  format_count(row.sum.count),
                  format_duration(row.sum.longest),
                  row.sum.longest == 0 ? "" : since_start(row.sum.longest_at)};
        },
        [](const ShareRow& row) { return lead_to_longest(row.sum); });
  }

  void launchers(const std::string& noun, const std::vector<ShareRow>& rows) {
    const Nanos known = gpu_.launched.time;
    shares(fmt::format("GPU time by the {} that launched it", noun), noun, rows, known);
    if (const Nanos all = sum_of(gpu_.families).time; !rows.empty() && known < all) {
      page_.note(fmt::format("Shares are of the {} whose launch is in the trace, out of {}.",
                             format_duration(known), format_duration(all)));
    }
  }

  void split() {
    std::vector<DeviceRow> rows = report_.devices;
    std::erase_if(rows, [](const DeviceRow& row) { return row.span() == 0; });
    page_.section(
        "GPU time, from first operation to last",
        {{"device", Kind::name},
         {"span", Kind::figure, 1},
         {"compute"},
         {"communication", Kind::figure, 3},
         {"copies", Kind::figure, 4},
         {"idle"},
         {"unknown"},
         {"overlap", Kind::figure, 2}},
        rows, [](const DeviceRow& row) -> Cells {
          const auto share = [&](Nanos part) { return part == 0 ? "" : percent(part, row.span()); };
          return {row.name,           format_duration(row.span()),
                  share(row.compute), share(row.communication),
                  share(row.copies),  percent(row.idle, row.span()),
                  share(row.unknown), percent(row.overlap, row.overlap + row.communication)};
        });
  }

  void queues() {
    page_.section("Gaps on each queue",
                  {{"device", Kind::name},
                   {"queue", Kind::name},
                   {"operations", Kind::figure, 1},
                   {"host wait"},
                   {"kernel wait"},
                   {"other"}},
                  gpu_.queues, [](const analysis::QueueRow& row) -> Cells {
                    return {row.device,
                            row.name,
                            format_count(row.operations),
                            format_duration(row.host_wait),
                            format_duration(row.kernel_wait),
                            format_duration(row.other_wait)};
                  });
  }

  void launches() {
    std::vector<std::pair<std::string, analysis::Spread>> rows = {
        {"onto an idle device", gpu_.launch_latency},
        {"all, with their time in the queue", gpu_.launch_delay}};
    std::erase_if(rows, [](const auto& row) { return row.second.count == 0; });
    page_.section("From launch to start",
                  {{"launches", Kind::name},
                   {"count", Kind::figure, 1},
                   {"p50"},
                   {"p99", Kind::figure, 2},
                   {"max"}},
                  rows, [](const auto& row) -> Cells {
                    const auto& [name, spread] = row;
                    return {name, format_count(spread.count), format_duration(spread.p50),
                            format_duration(spread.p99), format_duration(spread.max)};
                  });
  }

  void copies() {
    std::vector<analysis::TimeRow> rows = report_.gpu_ops;
    std::erase_if(rows, [](const auto& row) {
      return row.kind != name_of(GpuOpKind::copy) || row.bytes == 0 || row.total <= 0;
    });
    page_.section(
        "Copies",
        {{"copy", Kind::name}, {"count", Kind::figure, 1}, {"bytes"}, {"time"}, {"a second"}}, rows,
        [](const analysis::TimeRow& row) -> Cells {
          return {row.name, format_count(row.count), format_bytes(row.bytes),
                  format_duration(row.total), format_bytes(row.bytes_per_second())};
        },
        [](const analysis::TimeRow& row) { return lead_to(row.name); });
  }

  // What is under a ten-thousandth of the trace is not worth a row.
  void start_up() {
    std::vector<ShareRow> rows = report_.evidence.start_up;
    const Nanos duration = report_.info.end - report_.info.start;
    std::erase_if(rows, [&](const ShareRow& row) { return row.sum.time < duration / 10'000; });
    shares("Start-up and allocator calls, by self time", "name", rows, duration, "kind");
  }

  void locks() {
    page_.section(
        "Locks",
        {{"lock", Kind::name},
         {"taken"},
         {"waited"},
         {"p99 wait", Kind::figure, 2},
         {"max wait", Kind::figure, 1},
         {"held"},
         {"max hold", Kind::figure, 3}},
        report_.locks,
        [](const analysis::LockRow& row) -> Cells {
          return {row.name,
                  format_count(row.holds.count),
                  format_duration(row.waits.total),
                  format_duration(row.waits.p99),
                  format_duration(row.waits.max),
                  format_duration(row.holds.total),
                  format_duration(row.holds.max)};
        },
        [](const analysis::LockRow& row) { return lead_to(row.waits.name); });
  }

  void steps() {
    page_.section(
        "Frames and steps",
        {{"series", Kind::name},
         {"count"},
         {"p50"},
         {"p99", Kind::figure, 1},
         {"max"},
         {"at", Kind::figure, 2},
         {"slow"}},
        report_.evidence.steps,
        [&](const analysis::StepRow& row) -> Cells {
          return {row.name,
                  format_count(row.all.count),
                  format_duration(row.p50),
                  format_duration(row.p99),
                  format_duration(row.all.longest),
                  since_start(row.all.longest_at),
                  format_count(row.slow.count)};
        },
        [](const analysis::StepRow& row) { return lead_to(row.all.longest_at, row.all.longest); });
    for (const analysis::StepRow& series : report_.evidence.steps) {
      page_.section(
          "Self time in a slow " + series.name + ", and in a typical one",
          {{"zone", Kind::name}, {"slow"}, {"typical"}, {"more"}, {"threads", Kind::word}},
          series.differences,
          [](const auto& row) -> Cells {
            return {row.name, format_duration(row.in_slow), format_duration(row.in_typical),
                    format_duration(row.in_slow - row.in_typical),
                    row.on_other_threads ? "other" : ""};
          },
          [](const auto& row) { return lead_to(row.name, static_cast<double>(row.in_slow)); });
    }
  }

  void ranks() {
    if (report_.ranks.waits.empty()) return;
    std::vector<analysis::RankRow> rows = report_.ranks.ranks;
    std::ranges::stable_sort(rows, std::greater(),
                             [](const analysis::RankRow& row) { return row.caused.time; });
    page_.section(
        "Ranks",
        {{"rank"},
         {"collectives", Kind::figure, 2},
         {"in them", Kind::figure, 1},
         {"waited"},
         {"came last"},
         {"made others wait"}},
        rows,
        [](const analysis::RankRow& row) -> Cells {
          return {std::to_string(row.rank),
                  format_count(row.collectives),
                  format_duration(row.in_collectives),
                  format_duration(row.waited),
                  format_count(row.times_last),
                  format_duration(row.caused.time)};
        },
        [](const analysis::RankRow& row) { return lead_to_longest(row.caused); });
    shares("Waiting, by collective", "collective", report_.ranks.waits,
           sum_of(report_.ranks.waits).time);
  }

  void clocks() {
    if (report_.alignments.size() < 2) return;
    page_.section("Clocks",
                  {{"file"},
                   {"rank"},
                   {"host", Kind::name},
                   {"aligned by", Kind::word},
                   {"offset"},
                   {"error"}},
                  report_.alignments, [&](const Alignment& row) -> Cells {
                    return {std::to_string(&row - report_.alignments.data() + 1),
                            row.rank ? std::to_string(*row.rank) : "-",
                            row.host,
                            spaced(row.method),
                            format_duration(row.offset),
                            row.error ? format_duration(*row.error) : "unknown"};
                  });
  }

  Page& page_;
  const Report& report_;
  const analysis::GpuFigures& gpu_;
};

}  // namespace

void write_evidence(Page& page, const Report& report) {
  EvidencePage(page, report).write();
}

}  // namespace skein::render
