#include "questions/report.hpp"

namespace skein::questions {
namespace {

constexpr CauseKind slow_steps_cause = {
    "slow_steps",
    "steps",
    "Slow frames or steps, {count} in all, overrun the median by {share} of all steps' time; the "
    "worst is at {at}.",
    "Of that, {part} is in {subject}.",
    "",
    CauseKind::Rank::symptom};

}  // namespace

// Users notice a spike that costs little of the whole.
void check_steps(Diagnosis& diagnosis) {
  for (const StepRow& row : diagnosis.report.evidence.steps) {
    if (row.all.count < 5) continue;  // too few for a median to mean anything
    const double share = ratio(row.slow.time, row.all.time);
    if (row.differences.empty() || (share < noticeable && row.slow.longest / 4 < row.p50)) continue;
    const StepRow::Difference& largest = row.differences[0];
    const auto slow = static_cast<Nanos>(row.slow.count);
    // Steps of several ranks or threads run side by side.
    const Nanos for_each_rank =
        row.slow.time / std::max<Nanos>(1, std::ssize(diagnosis.report.ranks.ranks));
    diagnosis.causes.push_back(
        {slow_steps_cause,
         std::min(for_each_rank,
                  static_cast<Nanos>(share * static_cast<double>(diagnosis.duration))),
         share,
         row.slow.count,
         row.slow.longest_at,
         row.slow.longest + row.p50,
         {largest.name,
          std::min(1.0, ratio(largest.in_slow - largest.in_typical, row.slow.time / slow))}});
    return;
  }
}

}  // namespace skein::questions
