#include "formats/judges.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "io/formats.hpp"
#include "support/scratch.hpp"

namespace skein::test {

Findings convert(const std::string& from, const std::string& to, std::string_view format,
                 const WriteOptions& options) {
  const std::unique_ptr<Feed> feed = io::open_trace(from);
  return timeline::replay({&feed, 1}, {}, *io::create_trace(to, format, options));
}

Trace load_text(std::string_view content) {
  const Scratch scratch;
  write_file(scratch / "input", content);
  return load_trace(scratch / "input");
}

Rows briefly(const Trace& trace) {
  Rows rows;
  const auto add = [&](std::string text, Args args, bool unfinished = false) {
    rows.push_back(
        text.append(unfinished ? " ..." : "").append(args.empty() ? "" : " " + describe(args)));
  };
  std::map<EventId, std::string> launches;
  for (const ZoneRow& z : trace.zones) {
    add(fmt::format("zone {} {} {}+{}", z.depth, z.where.name, z.start, z.duration), z.arguments,
        z.unfinished);
    launches[z.id] = " < " + std::string(z.where.name);
  }
  for (const AsyncZone& z : trace.events.async_zones)
    add(fmt::format("async {} {}+{}", z.site.name, z.start, z.duration), z.args, z.unfinished);
  for (const Mark& mark : trace.events.marks)
    add(fmt::format("mark {} {}", mark.site.name, mark.time), mark.args);
  for (const GpuOp& op : trace.events.gpu_ops)
    add(fmt::format("{} {} {}+{}{}", name_of(op.kind), op.name, op.start, op.duration,
                    launches[op.launch_id]),
        {});
  std::ranges::sort(rows);
  return rows;
}

Rows lines_of(std::string_view text) {
  Rows lines;
  while (!text.empty()) {
    lines.emplace_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

Rows ask_sqlite(const std::string& path, const std::string& query) {
  const Outcome outcome = run({"sqlite3", "-bail", "-init", "/dev/null", path, query});
  if (outcome.status != 0) throw std::runtime_error("sqlite3 failed: " + outcome.err);
  return lines_of(outcome.out);
}

Rows ask_babeltrace(const std::string& folder, std::string* warnings) {
  const Outcome outcome = run({"babeltrace2", "--clock-cycles", "--no-delta", folder});
  if (outcome.status != 0) throw std::runtime_error("babeltrace2 failed: " + outcome.err);
  if (warnings != nullptr) *warnings = outcome.err;
  return lines_of(outcome.out);
}

std::string field_of(std::string_view line, std::string_view name) {
  const size_t at = line.find(fmt::format(" {} = ", name));
  if (at == std::string_view::npos) return "";
  line.remove_prefix(at + name.size() + 4);
  if (line.starts_with("( ")) line.remove_prefix(2);
  if (line.starts_with('"')) return std::string(line.substr(1, line.find('"', 1) - 1));
  return std::string(line.substr(0, line.find_first_of(", ")));
}

Totals::Totals(const Trace& trace) {
  for (const ZoneRow& zone : trace.zones) add("zone", zone.where.name, zone.duration);
  for (const AsyncZone& zone : trace.events.async_zones)
    add("async", zone.site.name, zone.duration);
  for (const GpuOp& op : trace.events.gpu_ops) add(name_of(op.kind), op.name, op.duration);
}

void Totals::add(std::string_view kind, std::string_view name, Nanos duration) {
  auto& [count, total] = totals_[fmt::format("{}|{}", kind, name)];
  ++count;
  total += duration;
}

Rows Totals::rows() const {
  Rows rows;
  for (const auto& [key, total] : totals_)
    rows.push_back(fmt::format("{}|{}|{}", key, total.first, total.second));
  std::ranges::sort(rows);
  return rows;
}

}  // namespace skein::test
