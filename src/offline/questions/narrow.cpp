#include "questions/narrow.hpp"

#include <fnmatch.h>

#include "base/tuple.hpp"
#include "model/vocabulary.hpp"

namespace skein::questions {

Nanos figure_of(const TimeRow& row, Figure figure) {
  return std::array{row.total, row.self, static_cast<Nanos>(row.count), row.mean, row.p50,
                    row.p99,   row.max}
      .at(static_cast<size_t>(figure));
}

bool matches(const std::string& pattern, const std::string& name) {
  if (pattern.find_first_of("*?") == std::string::npos)
    return name.find(pattern) != std::string::npos || is_called(name, pattern);
  // Names are full of brackets, which must not become classes of characters.
  std::string escaped;
  for (const char c : pattern) {
    if (c == '[' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return fnmatch(escaped.c_str(), name.c_str(), 0) == 0;
}

void keep_names(Report& report, const std::string& pattern) {
  GpuFigures& gpu = report.evidence.gpu;
  for_each(std::tie(report.zones, report.async_zones, report.gpu_ops, report.gpu_ranges,
                    report.counters, report.locks, report.memory.functions, report.memory.zones,
                    report.samples.functions, gpu.by_zone, gpu.by_operator, gpu.by_module,
                    gpu.by_shape, gpu.by_line, report.evidence.start_up, report.requests.batches),
           [&](auto& rows) {
             std::erase_if(rows, [&](const auto& row) { return !matches(pattern, row.name); });
           });
  for_each(std::tie(report.requests.models, report.requests.slowest, report.requests.delayed),
           [&](auto& rows) {
             std::erase_if(rows, [&](const auto& row) { return !matches(pattern, row.key.model); });
           });
}

void sort_by(Report& report, Figure figure) {
  for (auto* rows : {&report.zones, &report.async_zones, &report.gpu_ops, &report.gpu_ranges}) {
    if (figure == Figure::name) {
      std::ranges::stable_sort(*rows, {}, &TimeRow::name);
    } else {
      std::ranges::stable_sort(*rows, std::greater(),
                               [&](const TimeRow& row) { return figure_of(row, figure); });
    }
  }
}

}  // namespace skein::questions
