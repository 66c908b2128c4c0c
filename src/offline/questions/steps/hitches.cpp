#include "questions/steps/hitches.hpp"

#include "questions/budget/ledger.hpp"
#include "questions/steps/overrun_sample.hpp"

namespace skein::questions {
namespace {

// The parts of one such step, on average. The first call chooses the foci.
std::vector<BudgetPart> mean_of(std::vector<StepRow::Example> steps, const Pursuit& pursuit,
                                const Judge& judge, const Blame& blame,
                                std::optional<Ledger::Foci>& foci) {
  constexpr size_t most_scenes = 1000;
  std::ranges::sort(steps, {}, [](const StepRow::Example& step) { return step.time.start; });
  std::vector<TimeRange> stretches;
  std::vector<const StepRow::Example*> taken;
  double weights = 0;
  for (const StepRow::Example& step : steps) {
    // Steps of other threads may lie beside it.
    if (!stretches.empty() && step.time.start < stretches.back().end) continue;
    stretches.push_back(step.time);
    taken.push_back(&step);
    weights += step.weight;
  }
  Ledger ledger(pursuit.cast, blame);
  size_t step = 0;
  const Scenes scenes = Scenes::over(pursuit.activities, stretches, most_scenes);
  std::vector<Scene> weighted(scenes.begin(), scenes.end());
  for (Scene& scene : weighted) {
    while (scene.time >= stretches[step].end) ++step;
    const Charge charge = judge.of(scene, taken[step]->tid);
    scene.length = times(scene.length, taken[step]->weight);
    ledger.add(scene, charge);
  }
  if (!foci) foci = ledger.foci(true);
  std::vector<BudgetPart> parts = ledger.parts(*foci);
  for (BudgetPart& part : parts) part.time = times(part.time, 1 / weights);
  return parts;
}

}  // namespace

std::vector<BudgetChange> compare_steps(const StepRow& series, const Pursuit& pursuit,
                                        const Judge& judge, const Blame& blame) {
  constexpr size_t most_changes = 5;
  if (series.slow_examples.empty()) return {};
  std::optional<Ledger::Foci> foci;
  const std::vector<BudgetPart> slow = mean_of(series.slow_examples, pursuit, judge, blame, foci);
  std::map<std::string, Nanos> typical;
  for (const BudgetPart& part : mean_of(series.typical_examples, pursuit, judge, blame, foci))
    typical[name_of(part)] += part.time;
  std::vector<BudgetChange> changes;
  for (const BudgetPart& part : slow) {
    const BudgetChange change = {part, typical[name_of(part)]};
    if (change.growth() > 0 && part.spending != Spending::unseen) changes.push_back(change);
  }
  std::ranges::stable_sort(changes, std::greater(), &BudgetChange::growth);
  changes.resize(std::min(changes.size(), most_changes));
  while (changes.size() > 1 && changes.back().growth() < changes[0].growth() / 20)
    changes.pop_back();
  return changes;
}

std::optional<BudgetChange> explain_worst(StepRow series, const Pursuit& pursuit,
                                          const Judge& judge, const Blame& blame) {
  if (series.slow.count < 2 || !series.has_spike()) return std::nullopt;
  std::erase_if(series.slow_examples, [&](const StepRow::Example& step) {
    return step.time.start != series.slow.longest_at;
  });
  const std::vector<BudgetChange> changes = compare_steps(series, pursuit, judge, blame);
  if (changes.empty() || changes[0].growth() < series.slow.longest / 2) return std::nullopt;
  return changes[0];
}

}  // namespace skein::questions
