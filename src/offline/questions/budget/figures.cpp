#include "questions/budget/figures.hpp"

#include "questions/budget/ledger.hpp"
#include "questions/report.hpp"
#include "questions/steps/hitches.hpp"
#include "questions/steps/repetition.hpp"

namespace skein::questions {
namespace {

std::string words_with(const BudgetPart& part, const std::string& where, bool names_object) {
  if (part.spending == Spending::zone && part.object == no_zone) return "outside all zones";
  std::string text(words_for(part.spending).text);
  if (names_object && !part.object.empty()) {
    const bool is_bare = part.spending == Spending::phase || part.spending == Spending::zone ||
                         part.object.starts_with('(');
    text += is_bare ? " " + part.object : " (" + part.object + ")";
  }
  return where.empty() ? text : text + " in " + where;
}

Budget budget_from(std::vector<BudgetPart> parts, std::string subject = "run", uint64_t count = 1) {
  Budget budget = {std::move(subject), count, 0, std::move(parts)};
  std::erase_if(budget.parts, [](const BudgetPart& part) { return part.time <= 0; });
  std::ranges::stable_sort(budget.parts, std::greater(), &BudgetPart::time);
  for (const BudgetPart& part : budget.parts) add_to(budget.time, part.time);
  return budget;
}

BudgetPart part_from(Spending spending, const ShareRow& row) {
  return {.spending = spending,
          .object = row.name,
          .time = row.sum.time,
          .longest = row.sum.longest,
          .longest_at = row.sum.longest_at};
}

// Phases that overlap do not add up.
Budget of_requests(const ModelRow& model) {
  std::vector<BudgetPart> parts;
  for (const Phase phase : model.parts()) {
    const double mean = model[phase].spread.mean * static_cast<double>(model[phase].spread.count);
    if (mean < 0) return {};
    parts.push_back({.spending = Spending::phase,
                     .object = std::string(name_of(phase)),
                     .time = static_cast<Nanos>(std::min(mean, double{time_limit}))});
  }
  return budget_from(std::move(parts), "request", model.count);
}

Budget of_critical_path(const std::vector<ShareRow>& path) {
  std::vector<BudgetPart> parts;
  parts.reserve(path.size());
  for (const ShareRow& row : path) {
    const Spending other = row.kind == "gap" ? Spending::gap : Spending::zone;
    parts.push_back(part_from(row.kind == "gpu" ? Spending::gpu : other, row));
  }
  return budget_from(std::move(parts));
}

// While the host waits for a GPU or runs ahead of it, the path goes on through the operations of
// the critical path.
Budget with_gpu_work(const Budget& host, const std::vector<ShareRow>& path) {
  const Nanos waited = host.time_of(Spending::gpu_wait) + host.time_of(Spending::gpu);
  const Nanos on_path = sum_of(path, "gpu").time;
  if (waited == 0 || on_path == 0) return host;
  const Nanos explained = std::min(waited, on_path);
  const auto scaled = [&](Nanos time, Nanos whole) {
    return static_cast<Nanos>(ratio(time, whole) * static_cast<double>(explained));
  };
  std::vector<BudgetPart> parts = host.parts;
  for (BudgetPart& part : parts) {
    if (part.spending == Spending::gpu) part.spending = Spending::gpu_wait;
    if (part.spending == Spending::gpu_wait) part.time -= scaled(part.time, waited);
  }
  for (const ShareRow& row : path) {
    if (row.kind == "gpu")
      parts.emplace_back(part_from(Spending::gpu, row)).time = scaled(row.sum.time, on_path);
  }
  Budget budget = budget_from(std::move(parts), host.subject, host.count);
  if (budget.parts.empty()) return host;
  // Each part has been rounded down.
  budget.parts[0].time += host.time - std::exchange(budget.time, host.time);
  return budget;
}

// The series that fills most of the run, once start-up is left out. Null if none does. Steps that
// were found will not do, since another run may have them at another function, or not at all.
const StepRow* leading_series(const Report& report, const Budget& run) {
  const Nanos at_work = run.time - run.time_of(Spending::start_up);
  for (const StepRow& series : report.evidence.steps) {
    const Nanos span = series.span.end - series.span.start;
    // Those of several threads or ranks lie side by side.
    if (!series.is_found && series.all.count >= 5 && ratio(series.all.time, at_work) >= 0.75 &&
        std::abs(ratio(series.all.time, span) - 1) <= 0.1)
      return &series;
  }
  return nullptr;
}

// No thread belongs to a request, so each is compared with as long a stretch before it.
StepRow slowest_requests_of(const Report& report) {
  const std::vector<RequestRow>& slowest = report.requests.slowest;
  StepRow series;
  for (const RequestRow& request : slowest) {
    const Nanos length = request.phases.latency();
    if (length < slowest[0].phases.latency() / 2 || request.start - length < report.info.start)
      continue;
    series.slow_examples.push_back({0, {request.start, request.start + length}});
    series.typical_examples.push_back({0, {request.start - length, request.start}});
  }
  return series;
}

BudgetPart new_memory_of(const Pursuit& pursuit, const Blame& blame) {
  const Cast& cast = pursuit.cast;
  Ledger touches(cast, blame);
  for (const Scene& scene : pursuit.scenes) {
    for (const State& state : scene.states) {
      if (!state.is_wait && cast.meaning(state.code).touches_new_memory &&
          cast.purpose(state) != Purpose::starting)
        touches.add(scene, {Spending::computing, &state});
    }
  }
  const Budget all = budget_from(touches.parts({}));
  return !all.parts.empty() && all.parts[0].time >= all.time / 3 * 2 ? all.parts[0] : BudgetPart();
}

// Where GPU work or links give a critical path, that is exact, and the chains give only the wakers.
void mark_out_chains(const Pursuit& pursuit, bool are_the_path, Trail& trail) {
  if (&trail == &Trail::none()) return;
  const std::vector<SeenThread>& threads = pursuit.activities.threads();
  Nanos reached = time_limit;
  for (const Scene& scene : pursuit.scenes) {
    const Nanos start = std::clamp(reached, scene.time - scene.length, scene.time);
    reached = start + scene.length;
    const Chain chain = pursuit.follow(scene);
    for (size_t i = 0; i + 1 < chain.size(); ++i) {
      if (chain[i]->is_wait)
        trail.add_waker(threads[chain[i]->thread].tid, scene.time,
                        threads[chain[i + 1]->thread].tid);
    }
    if (chain.empty() || !are_the_path) continue;
    const SeenThread& last = threads[chain.back()->thread];
    trail.add_to_path({last.process, last.tid}, {start, reached});
  }
}

}  // namespace

std::string words_for(const BudgetPart& part) {
  if (!part.place.function.empty()) return words_with(part, place_text(part.place), true);
  return words_with(part, part.is_rest ? "the rest of " + part.program : part.program, true);
}

std::string name_of(const BudgetPart& part) {
  // Addresses, ports, temporary files and arguments are new in each run.
  const std::string program = part.program.substr(0, part.program.find(' '));
  std::string where = part.place.function.empty() ? program : part.place.function;
  // A name in Python lacks its module.
  if (const std::string& file = part.place.file; file.ends_with(".py"))
    where += " (" + file.substr(file.rfind('/') + 1) + ")";
  return words_with(part, where, part.spending >= Spending::gpu);
}

Nanos Budget::time_of(Spending spending) const {
  Nanos sum = 0;
  for (const BudgetPart& part : parts) add_to(sum, part.spending == spending ? part.time : 0);
  return sum;
}

const BudgetPart* Budget::largest(std::initializer_list<Spending> spendings) const {
  const auto found = std::ranges::find_if(parts, [&](const BudgetPart& part) {
    return std::ranges::find(spendings, part.spending) != spendings.end();
  });
  return found == parts.end() ? nullptr : &*found;
}

void weigh_host(const Pursuit& pursuit, const timeline::Selection& selection, Report& report,
                Trail& trail) {
  const bool is_cut = selection.within || selection.process || selection.rank;
  const Cast& cast = pursuit.cast;
  const Judge judge(pursuit);
  const Blame blame(cast, pursuit.scenes);
  std::vector<Charge> charges;
  charges.reserve(pursuit.scenes.size());
  for (const Scene& scene : pursuit.scenes) {
    Charge& charge = charges.emplace_back(judge.of(scene));
    if (charge.blamed == nullptr || charge.spending == Spending::gpu_wait) continue;
    const State& first = charge.waiter != nullptr ? *charge.waiter : *charge.blamed;
    if (report.evidence.gpu_lead.covers(pursuit.activities.threads()[first.thread].tid, scene.time))
      charge = {Spending::gpu};
  }
  const auto parts_in = [&](TimeRange stretch) {
    Ledger ledger(cast, blame);
    for (const Scene& scene : pursuit.scenes) {
      const Charge& charge = charges[scene.number];
      if (scene.time >= stretch.start && scene.time < stretch.end &&
          (charge.spending != Spending::unseen || !is_cut))
        ledger.add(scene, charge);
    }
    return ledger.parts(ledger.foci());
  };

  mark_out_chains(pursuit, report.evidence.critical_path.empty(), trail);
  HostFigures& host = report.host;
  host = {budget_from(parts_in({report.info.start, report.info.end}), is_cut ? "selection" : "run"),
          cast.processors(), judge.width()};
  std::vector<StepRow>& steps = report.evidence.steps;
  if (steps.empty() && !is_cut) {
    if (std::optional<StepRow> found = find_repetition(pursuit, blame, trail))
      steps.push_back(std::move(*found));
  }
  for (StepRow& series : steps) {
    series.changes = compare_steps(series, pursuit, judge, blame);
    series.in_worst = explain_worst(series, pursuit, judge, blame);
  }
  if (const StepRow* series = leading_series(report, host.budget))
    host.budget = budget_from(parts_in(series->span), series->name, series->all.count);

  const std::vector<BudgetChange> changes =
      compare_steps(slowest_requests_of(report), pursuit, judge, blame);
  if (!changes.empty()) host.in_slow_requests = changes[0];
  if (report.resident_growth.gained > 0) host.new_memory = new_memory_of(pursuit, blame);
}

Budget budget_of(const Report& report) {
  const std::vector<ShareRow>& path = report.evidence.critical_path;
  if (!report.requests.models.empty()) {
    if (Budget budget = of_requests(report.requests.models[0]); budget.time > 0) return budget;
  }
  const Budget& host = report.host.budget;
  // Some formats have waits and no samples, and then zones tell more of the time between.
  const bool has_only_waits = report.samples.all.samples == 0 && report.samples.unsampled == 0 &&
                              host.time_of(Spending::unseen) > host.time / 10;
  if (host.time > 0 && !has_only_waits) return with_gpu_work(host, path);
  return of_critical_path(path);
}

}  // namespace skein::questions
