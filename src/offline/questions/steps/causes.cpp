#include <fmt/core.h>

#include "base/units.hpp"
#include "questions/report.hpp"

namespace skein::questions {
namespace {

constexpr CauseKind slow_steps_cause = {
    "slow_steps",
    "steps",
    "Slow frames or steps, {count} in all, overrun the median by {share} of all steps' time; the "
    "worst is at {at}.",
    "Of that, {part} is in {subject}.",
    "Spread that work over many steps, or move it to another thread.",
    CauseKind::Rank::symptom};

// The one change that accounts for half of the overrun. Null if none does.
const BudgetChange* explanation_of(const StepRow& series) {
  Nanos growth = 0;
  for (const BudgetChange& change : series.changes) add_to(growth, change.growth());
  return growth > 0 && series.changes[0].growth() >= growth / 2 ? series.changes.data() : nullptr;
}

bool is_worth_telling(const StepRow& series, const BudgetChange* change) {
  // Other programs on the machine, or loading code for the first time, are no fault of a step's.
  if (change != nullptr &&
      (change->part.spending == Spending::processor || change->part.spending == Spending::start_up))
    return false;
  // A host that runs ahead delays nothing while even its slowest step is quicker than the GPU's.
  if (series.is_paced_by_gpu && series.p50 + series.slow.longest < series.gpu_p50) return false;
  // Nor does one that is held up now and then by a full queue, while the GPU keeps its pace.
  if (series.is_paced_by_gpu && series.is_even_on_gpu) return false;
  const double share = ratio(series.slow.time, series.all.time);
  // Steps that were found may be two in one, which then has only more of the same.
  if (series.is_found)
    return change != nullptr && share >= noticeable && change->part.time / 10 >= change->in_typical;
  return (change != nullptr || !series.differences.empty()) &&
         (share >= noticeable || series.has_spike());
}

// Many small overruns must not hide a hitch that has a reason of its own. Null if there is none.
const BudgetChange* hitch_apart_from(const BudgetChange* usual, const StepRow& series) {
  if (!series.in_worst) return nullptr;
  const BudgetChange& worst = *series.in_worst;
  const bool is_apart = worst.part.time / 10 >= worst.in_typical &&
                        (usual == nullptr || name_of(usual->part) != name_of(worst.part));
  return is_apart && is_worth_telling(series, &worst) ? &worst : nullptr;
}

void explain_overruns(const StepRow& row, const BudgetChange* change, Cause& cause) {
  if (!row.differences.empty() && (change == nullptr || row.differences[0].name != no_zone)) {
    const StepRow::Difference& largest = row.differences[0];
    cause.subject = {largest.name,
                     std::min(1.0, ratio(largest.in_slow - largest.in_typical,
                                         row.slow.time / static_cast<Nanos>(row.slow.count)))};
  }
  if (change != nullptr) {
    cause.place = change->part.place;
    if (change->part.spending == Spending::gpu_wait)
      cause.advice = "In skein view, see which GPU operations the worst one has more of.";
  }
  // Where zones tell nothing, the largest of several changes is the best lead that there is.
  if (change == nullptr && cause.subject.name == no_zone && !row.changes.empty())
    change = row.changes.data();
  if (change == nullptr) return;
  cause.evidence = fmt::format(
      "{} slow one spends {} {}, and a typical one {}.", row.slow.count > 1 ? "On average a" : "A",
      format_duration(change->part.time), words_for(change->part),
      change->in_typical == 0 ? "none" : format_duration(change->in_typical));
}

}  // namespace

void check_steps(Diagnosis& diagnosis) {
  for (const StepRow& row : diagnosis.report.evidence.steps) {
    if (row.all.count < 5 || row.slow.count == 0) continue;  // too few for a median to mean much
    const BudgetChange* change = explanation_of(row);
    const BudgetChange* hitch = hitch_apart_from(change, row);
    const bool are_all_told = is_worth_telling(row, change);
    if (!are_all_told && hitch == nullptr) continue;
    const double share = ratio(row.slow.time, row.all.time);
    // Steps of several ranks or threads run side by side.
    const Nanos for_each_rank =
        row.slow.time / std::max<Nanos>(1, std::ssize(diagnosis.report.ranks.ranks));
    Cause cause = {slow_steps_cause,
                   std::min(for_each_rank,
                            static_cast<Nanos>(share * static_cast<double>(diagnosis.duration))),
                   share,
                   row.slow.count,
                   row.slow.longest_at,
                   row.slow.longest + row.p50};
    if (are_all_told) {
      explain_overruns(row, change, cause);
    } else {
      cause.time = std::min(cause.time, row.slow.longest);
    }
    if (hitch != nullptr) {
      if (!are_all_told || change == nullptr) cause.place = hitch->part.place;
      cause.evidence += fmt::format("{}The worst spends {} {}.", cause.evidence.empty() ? "" : " ",
                                    format_duration(hitch->part.time), words_for(hitch->part));
    }
    diagnosis.causes.push_back(cause);
    return;
  }
}

}  // namespace skein::questions
