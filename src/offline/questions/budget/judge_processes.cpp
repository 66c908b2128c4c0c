// The judge's rules for start-up, and for programs that start many processes.
#include "model/vocabulary.hpp"
#include "questions/budget/judge.hpp"
#include "questions/shared/own_code.hpp"

namespace skein::questions {
namespace {

// A script that starts so many processes pays for each that lives no longer than this.
constexpr uint32_t many_processes = 50;
constexpr Nanos short_life = 25'000'000;

bool is_short_lived(const Process& process) {
  return process.start < time_limit && process.end <= process.start + short_life;
}

}  // namespace

void Judge::count_children() {
  for (const Process& process : cast_.catalog.processes) {
    if (is_short_lived(process) && process.ending != Ending::exec)
      ++short_children_[process.parent_pid];
    // The ranks of a job start side by side, and once.
    if (process.ending != Ending::exec && !rank_of(process)) ++children_[process.parent_pid];
  }
}

// The thread that starts many short processes, if the chain ends at one of those or at waiting for
// one. Most of them end before they are seen.
const State* Judge::spawner_in(const Chain& chain) const {
  if (cast_.catalog.processes.size() < many_processes) return nullptr;
  const auto process_of = [&](const State* state) -> const Process& {
    return cast_.catalog.processes.at(cast_.process(*state));
  };
  const auto spawner = std::find_if(chain.rbegin(), chain.rend(), [&](const State* link) {
    return !is_short_lived(process_of(link));
  });
  if (spawner == chain.rend()) return nullptr;
  const auto children = short_children_.find(process_of(*spawner).pid);
  const std::optional<WaitReason> reason = cast_.reason(**spawner);
  const bool awaits_child =
      spawner != chain.rbegin() || reason == WaitReason::child || reason == WaitReason::pipe;
  const bool is_short =
      (*spawner)->is_many || (*spawner)->end - (*spawner)->start <= 2 * short_life;
  const bool has_many = children != short_children_.end() && children->second >= many_processes;
  return has_many && awaits_child && is_short ? *spawner : nullptr;
}

// Start-up is paid once, unless a program starts one process after another.
Charge Judge::of_start_up(const Chain& chain) const {
  constexpr uint32_t again_and_again = 10;
  const State& last = *chain.back();
  const int64_t parent = cast_.catalog.processes.at(cast_.process(last)).parent_pid;
  if (const auto siblings = children_.find(parent);
      chain.size() > 1 && siblings != children_.end() && siblings->second >= again_and_again) {
    const State* spawner = chain[chain.size() - 2];
    if (cast_.reason(*spawner) == WaitReason::child || cast_.reason(*spawner) == WaitReason::pipe)
      return {Spending::processes, spawner};
  }
  const std::vector<const Frame*>& own = cast_.meaning(cast_.doing(last)).own;
  const bool has_line =
      !own.empty() && own[0]->line != 0 && is_programs_own(cast_.catalog.code, *own[0]);
  return {Spending::start_up, has_line ? &last : nullptr};
}

}  // namespace skein::questions
