#include "questions/comparison/figures.hpp"

#include <cmath>

namespace skein::questions {
namespace {

constexpr std::string_view all_functions = "(all functions)";

using Verdict = Change::Verdict;

constexpr double false_alarms = 0.005;  // of the gate, over all its rows
constexpr double least_share = 0.01;    // of the largest total of its kind, for a row to be gated

double real(auto number) {
  return static_cast<double>(number);
}

struct Judged {
  Change change;
  double weight = 0;
  double size = 0;
  std::optional<double> chance;
  double risk = 0;  // that noise alone takes it past the gate's percentage
};

// How unlikely a row's increase must be to fail the gate. The rows share the false alarms equally,
// but one that is too steady to reach the percentage leaves its part to the others.
double chance_for_each(std::vector<double> risks) {
  std::ranges::sort(risks);
  double left = false_alarms;
  size_t sharing = risks.size();
  for (; sharing > 1 && risks[risks.size() - sharing] < left / real(sharing); --sharing)
    left -= risks[risks.size() - sharing];
  return left / real(std::max<size_t>(sharing, 1));
}

Verdict verdict_on(const Change& change) {
  if (std::abs(change.now - change.base) <= change.margin.value_or(0)) return Verdict::same;
  return change.now > change.base ? Verdict::higher : Verdict::lower;
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  return std::array{"higher", "lower", "same", "new", "missing"}.at(static_cast<size_t>(verdict));
}

Comparer::Comparer(CompareOptions options) : options_(std::move(options)) {
  const auto* of_time = std::ranges::find(figure_names, options_.figure);
  if (of_time != figure_names.end()) {
    time_figure_ = static_cast<Figure>(of_time - figure_names.begin());
  } else if (!Change{options_.figure}.is_of_threads()) {
    memory_figure_ = *std::ranges::find(compared_figures, options_.figure);
  }
}

Comparer::Values* Comparer::add(std::string_view kind, const std::string& name, bool is_new,
                                double figure, double own, double total) {
  if (options_.name && !matches(*options_.name, name)) return nullptr;
  Values& values = rows_[{kind, name}][is_new ? 1 : 0];
  values.figure.push_back(figure);
  values.own += own;
  values.total += total;
  return &values;
}

void Comparer::add(const Report& report, bool is_new) {
  ++runs_[is_new ? 1 : 0];
  const double duration = real(report.info.end - report.info.start);
  if (time_figure_ == Figure::total && !report.is_timeless)
    add("trace", "(duration)", is_new, duration, 0, duration);
  add_budget(report.budget, is_new);
  add_times("zone", report.zones, is_new);
  if (time_figure_ != Figure::self) {
    add_times("async", report.async_zones, is_new);
    add_times("gpu", report.gpu_ops, is_new);
    add_requests(report, is_new);
  }
  add_memory(report, is_new);
  if (report.samples.threads.empty()) return;
  ++sampled_runs_;
  add_functions(report, is_new);
  add_waits(report, is_new);
}

void Comparer::add_budget(const Budget& budget, bool is_new) {
  budgets_of_.insert(budget.parts.empty() ? "" : budget.subject);
  std::map<std::string, double> by_name;
  for (const BudgetPart& part : budget.parts)
    by_name[name_of(part)] += real(part.time) / real(budget.count);
  for (const auto& [name, time] : by_name) {
    if (!options_.name || matches(*options_.name, name))
      parts_[name][is_new ? 1 : 0].push_back(time);
  }
}

// Parts that are below a fiftieth on both sides are left out, since few samples make them up.
void Comparer::compare_budgets(Comparison& comparison) const {
  if (budgets_of_.size() != 1) return;
  comparison.budget_of = *budgets_of_.begin();
  std::vector<Change>& changes = comparison.budget;
  double whole = 0;
  for (auto [name, sides] : parts_) {
    for (size_t side = 0; side < 2; ++side)
      sides.at(side).resize(std::max<size_t>(runs_.at(side), 1));
    const Contrast contrast(sides[0], sides[1]);
    Change& change = changes.emplace_back(Change{"budget", name, "total", contrast.mean_before,
                                                 contrast.mean_after, contrast.margin()});
    change.verdict = verdict_on(change);
    whole += (change.base + change.now) / 2;
  }
  std::erase_if(changes, [&](const Change& change) {
    return std::max(change.base, change.now) < whole / 50;
  });
  std::ranges::stable_sort(changes, std::greater(), [](const Change& change) {
    return std::pair(change.verdict != Verdict::same, std::abs(change.now - change.base));
  });
}

void Comparer::add_times(std::string_view kind, const std::vector<TimeRow>& rows, bool is_new) {
  for (const TimeRow& row : rows) {
    const double figure = real(figure_of(row, time_figure_));
    // A zone that only holds the one that changed is to rank behind it.
    const bool has_children = kind == "zone" && time_figure_ == Figure::total;
    const bool has_own_kind = row.kind.empty() || row.kind == "kernel";
    add(kind, has_own_kind ? row.name : row.name + " (" + std::string(row.kind) + ")", is_new,
        figure, has_children ? real(row.self) : figure, real(row.total));
  }
}

void Comparer::add_requests(const Report& report, bool is_new) {
  for (const ModelRow& model : report.requests.models) {
    std::string name = model.key.model;
    if (model.key.version >= 0) name += " v" + std::to_string(model.key.version);
    if (!model.key.protocol.empty()) name.append(" ").append(model.key.protocol);
    const auto add_spread = [&](std::string_view kind, const Spread& spread) {
      if (spread.count == 0) return;
      const auto total = static_cast<Nanos>(std::min(spread.mean * real(spread.count), 9e18));
      const TimeRow row = {.count = spread.count,
                           .total = total,
                           .mean = static_cast<Nanos>(spread.mean),
                           .p50 = spread.p50,
                           .p99 = spread.p99,
                           .max = spread.max};
      const double figure = real(figure_of(row, time_figure_));
      add(kind, name, is_new, figure, figure, real(total));
    };
    const Generation& generation = model.generation;
    add_spread("request", model[Phase::latency].spread);
    add_spread("first_token", model[Phase::first_token].spread);
    add_spread("between_tokens", generation.between_tokens);
    if (time_figure_ == Figure::count) continue;
    // Each is one number for a run, whatever the figure. A higher one is worse, as for all rows.
    for (const auto& [kind, time] :
         {std::pair("1000_tokens", generation.is_sampled ? 0 : generation.in_flight),
          std::pair("1000_tokens_gpu", generation.gpu),
          std::pair("1000_tokens_cpu", generation.cpu)}) {
      const double figure = real(generation.for_a_thousand(time));
      if (figure > 0) add(kind, name, is_new, figure, figure, real(time));
    }
  }
}

void Comparer::add_memory(const Report& report, bool is_new) {
  const auto add_use = [&](std::string_view kind, const std::string& name, const MemoryUse& use) {
    const uint64_t kept = memory_figure_ == "peak" ? use.peak : use.leaked;
    const double figure = real(memory_figure_ == "allocated" ? use.allocated : kept);
    add(kind, name, is_new, figure, figure, figure);
  };
  std::map<std::string, MemoryUse> pools;
  for (const PoolRow& row : report.memory.pools) pools[row.pool] += row.use;
  for (const auto& [name, use] : pools) add_use("pool", name, use);
  for (const MemoryRow& row : report.memory.functions)
    add_use("function", row.name + " (" + row.pool + ")", row.use);
}

// Without their modules, since the two sides may have given their programs different names.
void Comparer::add_functions(const Report& report, bool is_new) {
  const SampleFigures& figures = report.samples;
  const double all = real(figures.all.time) + real(figures.unsampled);
  cpu_time_ += all;
  samples_ += figures.all;
  add("cpu", std::string(all_functions), is_new, all, 0, all);
  std::map<std::string, double> by_name;
  if (figures.unsampled > 0) by_name[std::string(unsampled_function)] = real(figures.unsampled);
  for (const FunctionRow& row : figures.functions) {
    if (row.self.time > 0) by_name[row.name] += real(row.self.time);
  }
  for (const auto& [name, time] : by_name) add("cpu", name, is_new, time, time, time);
}

// Without their objects and lines, which change from run to run and from edit to edit.
void Comparer::add_waits(const Report& report, bool is_new) {
  std::map<std::string, std::pair<double, bool>> by_name;
  for (const WaitSite& site : report.waits.sites) {
    std::string name(name_of(site.reason));
    if (!site.function.empty()) name.append(" in ").append(site.function);
    auto& [time, is_busy] = by_name[name];
    time += real(site.time);
    is_busy |= !site.is_idle;
  }
  for (const auto& [name, sum] : by_name) {
    if (Values* values = add("wait", name, is_new, sum.first, sum.first, sum.first))
      values->is_busy |= sum.second;
  }
}

std::string_view Comparer::figure_for(const Change& change) const {
  if (change.is_of_threads()) return change.kind;
  return change.is_in_bytes() ? memory_figure_ : figure_names[static_cast<size_t>(time_figure_)];
}

bool Comparer::leaves_out(const Change& change, const Sides& sides) const {
  // A run that was not sampled would pass for one that took no time.
  if (change.is_of_threads() && sampled_runs_ < runs_[0] + runs_[1]) return true;
  return change.kind == "wait" && !sides[0].is_busy && !sides[1].is_busy;
}

Sampling Comparer::sampling_of(const Change& change, const Sides& sides) const {
  // The sum is not sampled. Only several runs tell its noise.
  if (change.name == all_functions) return {};
  if (change.kind != "cpu" || samples_.samples == 0 || samples_.time <= 0 || cpu_time_ <= 0)
    return {};
  return {real(samples_.time) / real(samples_.samples),
          std::clamp((sides[0].total + sides[1].total) / cpu_time_, 0.0, 1.0)};
}

Comparison Comparer::finish() const {
  std::vector<Judged> all;
  std::map<std::string_view, double> largest;
  for (auto [key, sides] : rows_) {
    Change change = {key.first, key.second};
    if (leaves_out(change, sides)) continue;
    change.figure = figure_for(change);
    // That no sample or look met a function does not show that it was not there.
    const bool is_added = sides[0].figure.empty() && !change.is_of_threads();
    const bool is_missing = sides[1].figure.empty() && !change.is_of_threads();
    // A run without the name has none of a sum, and tells nothing of a mean or percentile.
    const bool is_sum =
        change.is_in_bytes() || change.is_of_threads() || time_figure_ <= Figure::count;
    for (size_t side = 0; side < 2; ++side)
      sides[side].figure.resize(
          std::max<size_t>(is_sum ? runs_[side] : 1, sides[side].figure.size()));
    const Contrast contrast(sides[0].figure, sides[1].figure, sampling_of(change, sides));
    change.base = contrast.mean_before;
    change.now = contrast.mean_after;
    change.margin = contrast.margin();
    change.verdict = verdict_on(change);
    if (is_added || is_missing) change.verdict = is_added ? Verdict::added : Verdict::missing;

    const double base_runs = real(runs_[0]);
    const double new_runs = real(runs_[1]);
    const double size = std::max(sides[0].total / base_runs, sides[1].total / new_runs);
    largest[change.kind] = std::max(largest[change.kind], size);
    all.push_back({change, std::abs(sides[1].own / new_runs - sides[0].own / base_runs), size,
                   contrast.chance_of_increase(),
                   contrast.risk_of(change.base * options_.fail_over.value_or(0) / 100)});
  }

  const auto is_gated = [&](const Judged& each) {
    return each.change.figure == options_.figure && each.change.verdict < Verdict::added &&
           each.size >= least_share * largest.at(each.change.kind);
  };
  std::vector<double> risks;
  for (const Judged& each : all) {
    if (is_gated(each)) risks.push_back(each.risk);
  }
  const double largest_chance = chance_for_each(risks);
  Comparison comparison = {options_, runs_[0], runs_[1], sampled_runs_, risks.size()};
  compare_budgets(comparison);
  // The time of functions and waits is in the zones too, which must not be pushed from the top.
  std::ranges::stable_sort(all, std::greater(), [&](const Judged& each) {
    const bool is_asked_for = each.change.is_of_threads() && each.change.figure == options_.figure;
    return std::tuple(is_asked_for, !each.change.is_of_threads(),
                      each.change.verdict != Verdict::same, each.weight);
  });
  for (Judged& each : all) {
    Change& change = each.change;
    change.is_over = options_.fail_over && is_gated(each) &&
                     change.now > change.base * (1 + *options_.fail_over / 100);
    change.fails = change.is_over && each.chance.value_or(0) <= largest_chance;
    comparison.changes.push_back(change);
  }
  // What the gate speaks of must not be among the rows that are left out.
  std::ranges::stable_sort(comparison.changes, std::greater(), [](const Change& change) {
    return std::pair(change.fails, change.is_over);
  });
  return comparison;
}

}  // namespace skein::questions
