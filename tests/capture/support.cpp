#include "capture/support.hpp"

#include <algorithm>

namespace skein::test {

std::vector<GpuOp> operations_by_start(const Trace& trace) {
  std::vector<GpuOp> operations = trace.events.gpu_ops;
  std::ranges::stable_sort(operations, {},
                           [](const GpuOp& op) { return std::pair(op.start, op.duration); });
  return operations;
}

std::vector<std::string> operation_lines(const Trace& trace) {
  std::vector<std::string> lines;
  for (const GpuOp& op : operations_by_start(trace)) {
    std::string& line = lines.emplace_back(name_of(op.kind));
    line += " '" + std::string(op.name) + "'";
    if (op.bytes != 0) line += " " + std::to_string(op.bytes);
    if (!op.args.empty()) line += " " + describe(op.args);
  }
  return lines;
}

size_t count_of(const Trace& trace, GpuOpKind kind) {
  return std::ranges::count(trace.events.gpu_ops, kind, &GpuOp::kind);
}

Words zone_lines(const Trace& trace) {
  Words lines;
  for (const ZoneRow& zone : trace.zones) {
    lines.push_back(std::string(zone.depth, '>') + site_line(zone.where, zone.arguments));
  }
  return lines;
}

std::string site_line(const Site& site, Args args) {
  return std::string(site.category) + ":" + std::string(site.name) +
         (args.empty() ? "" : " " + describe(args));
}

Words launch_names(const Trace& trace) {
  Words names;
  for (const GpuOp& op : operations_by_start(trace)) {
    const auto zone = std::ranges::find(trace.zones, op.launch_id, &Zone::id);
    names.emplace_back(zone == trace.zones.end() ? "" : zone->where.name);
  }
  return names;
}

Words allocation_lines(const Trace& trace) {
  std::vector<Allocation> calls = trace.events.allocations;
  std::ranges::stable_sort(calls, {}, &Allocation::start);
  Words lines;
  for (const Allocation& call : calls) {
    lines.push_back(std::string(name_of(call.kind)) + " '" + std::string(call.pool) + "'" +
                    (call.kind == AllocationKind::free ? "" : " " + std::to_string(call.bytes)));
  }
  return lines;
}

std::string vendor_files() {
  const char* folder = std::getenv("SKEIN_VENDOR_FILES");
  return folder != nullptr ? folder : "";
}

std::string md5_in(const Outcome& outcome) {
  const size_t start = outcome.out.find("MD5=");
  return start == std::string::npos ? "" : outcome.out.substr(start, 36);
}

}  // namespace skein::test
