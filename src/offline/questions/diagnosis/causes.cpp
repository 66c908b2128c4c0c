#include "questions/diagnosis/causes.hpp"

#include "questions/report.hpp"

namespace skein::questions {

double ratio(Nanos part, Nanos whole) {
  return whole <= 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

bool Diagnosis::consider(const CauseKind& kind, const std::vector<ShareRow>& rows,
                         const std::set<std::string_view>& kinds, Nanos whole, Nanos owners,
                         double least) {
  Sum sum;
  const ShareRow* largest = nullptr;
  for (const ShareRow& row : rows) {
    if (!kinds.contains(row.kind)) continue;
    sum += row.sum;
    if (largest == nullptr && !row.name.empty()) largest = &row;
  }
  if (ratio(sum.time, whole) < least) return false;
  Cause cause = {kind,
                 sum.time / std::max<Nanos>(owners, 1),
                 ratio(sum.time, whole),
                 sum.count,
                 sum.longest_at,
                 sum.longest};
  if (largest != nullptr) cause.subject = {largest->name, ratio(largest->sum.time, sum.time)};
  causes.push_back(cause);
  return true;
}

std::vector<Cause> diagnose(const Report& report, const std::optional<std::string>& within) {
  Diagnosis diagnosis = {report, report.info.end - report.info.start};
  diagnosis.is_cut = within.has_value();
  Nanos inside = 0;
  for (const TimeRow& row : report.zones) {
    if (within && is_called(row.name, *within)) add_to(inside, row.total);
  }
  if (inside > 0) diagnosis.duration = std::min(diagnosis.duration, inside);

#define SKEIN_SECTION(...)
#define SKEIN_CAUSES(function) function(diagnosis);
#include "questions/questions.def"

  std::vector<Cause>& causes = diagnosis.causes;
  std::ranges::stable_sort(causes, std::greater(), [](const Cause& cause) {
    using enum CauseKind::Rank;
    return cause.kind.rank == symptom ? std::pair(by_time, cause.time / 2)
                                      : std::pair(cause.kind.rank, cause.time);
  });
  causes.resize(std::min<size_t>(causes.size(), 4));
  return causes;
}

}  // namespace skein::questions
