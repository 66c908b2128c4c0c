#include "analysis/time_totals.hpp"

#include <tuple>

namespace skein::analysis {

void TimeTotals::append_rows(std::vector<TimeRow>& rows, std::string_view kind) {
  for (auto& entry : groups_) {
    Group& group = entry.second;
    if (group.count == 0) continue;
    const auto percentile = [&](uint64_t percent) {
      return std::clamp(group.durations.percentile(percent), group.min, group.max);
    };
    rows.push_back({std::string(entry.first), kind, group.count, group.unfinished, group.bytes,
                    static_cast<Nanos>(group.total - group.repeated),
                    static_cast<Nanos>(group.self),
                    static_cast<Nanos>((group.total + group.count / 2) / group.count), group.min,
                    percentile(50), percentile(99), group.max, group.durations.is_exact()});
  }
}

void sort_rows(std::vector<TimeRow>& rows) {
  std::sort(rows.begin(), rows.end(), [](const TimeRow& a, const TimeRow& b) {
    return std::tie(b.total, a.name, a.kind) < std::tie(a.total, b.name, b.kind);
  });
}

}  // namespace skein::analysis
