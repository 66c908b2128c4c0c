#include "questions/shared/time_totals.hpp"

#include <tuple>

namespace skein::questions {

TimeRow TimeTotals::Group::row(std::string_view name, std::string_view kind) {
  if (count == 0) return {std::string(name), kind};
  const auto percentile = [&](uint64_t percent) {
    return std::clamp(durations.percentile(percent), min, max);
  };
  return {std::string(name),
          kind,
          count,
          unfinished,
          bytes,
          static_cast<Nanos>(total - repeated),
          static_cast<Nanos>(self),
          static_cast<Nanos>((total + count / 2) / count),
          min,
          percentile(50),
          percentile(99),
          max,
          durations.is_exact()};
}

void TimeTotals::append_rows(std::vector<TimeRow>& rows, std::string_view kind) {
  for (auto& [name, group] : groups_) {
    if (group.count > 0) rows.push_back(group.row(name, kind));
  }
}

void sort_rows(std::vector<TimeRow>& rows) {
  std::sort(rows.begin(), rows.end(), [](const TimeRow& a, const TimeRow& b) {
    return std::tie(b.total, a.name, a.kind) < std::tie(a.total, b.name, b.kind);
  });
}

}  // namespace skein::questions
