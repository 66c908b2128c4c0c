// The rules for GPUs and zones, and those for samples and waits, may have found the same loss.
#include "questions/report.hpp"

namespace skein::questions {
namespace {

bool is_any(const Cause& cause, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, cause.kind.name) != names.end();
}

// The part of the host's time in which such a cause arises.
const BudgetPart* part_behind(const Cause& cause, const Budget& budget) {
  using enum Spending;
  if (is_any(cause, {"synchronisation", "copy_bound", "outliers"}))
    return budget.largest({gpu_wait, gpu_call});
  if (is_any(cause, {"launch_bound", "allocator"})) return budget.largest({gpu_call});
  // A driver without symbols does not show that it compiles.
  if (is_any(cause, {"compilation"})) return budget.largest({compiling, gpu_call});
  if (is_any(cause, {"start_up"})) return budget.largest({compiling});
  if (is_any(cause, {"lock"})) return budget.largest({lock});
  if (!is_any(cause, {"host_stall"})) return nullptr;
  const BudgetPart* part = budget.largest({computing, serial, sleep, disk, network, pipe, input});
  return part != nullptr && part->time >= cause.time / 2 ? part : nullptr;
}

// While a server has no request, it has nothing to do but sleep.
void drop_idle_sleep(const Diagnosis& diagnosis, std::vector<Cause>& of_host) {
  const Nanos served = diagnosis.report.requests.in_flight.time;
  std::erase_if(of_host, [&](const Cause& cause) {
    return is_any(cause, {"sleep"}) && served > 0 &&
           ratio(cause.time - (diagnosis.duration - served), served) < noticeable;
  });
}

// Hitches that nobody marked add nothing to a cause that has the same place. Nor do those of a loop
// whose input comes late, and in bursts.
void drop_explained_hitches(Diagnosis& diagnosis, const std::vector<Cause>& of_host) {
  const auto explains = [&](const Cause& own, const Cause& hitches) {
    if (own.place.function != hitches.place.function) return false;
    return diagnosis.report.evidence.steps[0].is_found ? !is_any(own, {"hot_function"})
                                                       : is_any(own, {"input_starvation"});
  };
  std::erase_if(diagnosis.causes, [&](const Cause& cause) {
    return is_any(cause, {"slow_steps"}) &&
           std::ranges::any_of(of_host, [&](const Cause& own) { return explains(own, cause); });
  });
}

// The budget follows one rank. If that is the straggler, what it does is only the detail.
void put_behind_straggler(const std::vector<Cause>& causes, std::vector<Cause>& of_host) {
  const auto straggler =
      std::ranges::find_if(causes, [](const Cause& cause) { return is_any(cause, {"straggler"}); });
  if (straggler == causes.end()) return;
  for (Cause& own : of_host) {
    if (straggler->time >= own.time / 2 && is_any(own, {"hot_function", "sleep"}))
      own.kind.rank = CauseKind::Rank::last;
  }
}

}  // namespace

void reconcile(Diagnosis& diagnosis, std::vector<Cause> of_host) {
  std::vector<Cause>& causes = diagnosis.causes;
  const Budget& budget = diagnosis.report.host.budget;
  for (Cause& cause : causes) {
    const BudgetPart* part = part_behind(cause, budget);
    if (part == nullptr || part->place.function.empty() || !cause.place.function.empty()) continue;
    cause.place = part->place;
    if (cause.subject.name == no_zone) cause.subject = {};
    if (is_any(cause, {"host_stall"}))
      cause.evidence = "The largest part of the host's time goes to " + words_for(*part) + ".";
  }

  drop_idle_sleep(diagnosis, of_host);

  // That the GPU lacks work is only the effect of a cause on the host which says more.
  const auto says_more = [&](std::initializer_list<std::string_view> unless) {
    return !std::ranges::all_of(of_host, [&](const Cause& own) { return is_any(own, unless); });
  };
  // A compiler makes a few long stalls, and so does not explain the many short ones of launches.
  std::erase_if(causes, [&](const Cause& cause) {
    return (is_any(cause, {"host_stall", "unexplained"}) && says_more({"hot_function", "sleep"})) ||
           (is_any(cause, {"launch_bound"}) &&
            says_more({"hot_function", "sleep", "compilation"})) ||
           (is_any(cause, {"host_only"}) && !of_host.empty());
  });
  // Every program that uses a GPU starts up, and a recording has all of that.
  std::erase_if(causes, [&](const Cause& cause) {
    return is_any(cause, {"start_up"}) && budget.time > 0 && diagnosis.report.totals.gpu_ops > 0 &&
           (cause.share < 0.25 || cause.time < 300'000'000);
  });
  drop_explained_hitches(diagnosis, of_host);
  std::erase_if(of_host, [&](const Cause& own) {
    return std::ranges::any_of(causes, [&](const Cause& other) {
      if (other.kind.name == own.kind.name) return true;
      if (other.place.function.empty() || other.place.function != own.place.function) return false;
      return (is_any(own, {"hot_function", "sleep", "compilation"}) &&
              is_any(other, {"host_stall", "start_up", "lock"})) ||
             (is_any(own, {"hot_function", "sleep"}) && is_any(other, {"launch_bound"})) ||
             (is_any(own, {"hot_function"}) && is_any(other, {"slow_steps"}) &&
              other.time >= own.time / 3 * 2);
    });
  });
  put_behind_straggler(causes, of_host);
  causes.insert(causes.end(), of_host.begin(), of_host.end());
}

}  // namespace skein::questions
