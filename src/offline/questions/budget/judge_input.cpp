// The judge's rules for a thread that is starved of its input.
#include "questions/budget/judge.hpp"

namespace skein::questions {

bool Judge::takes_delivery(const State& wait) const {
  using enum WaitReason;
  const std::optional<WaitReason> reason = cast_.reason(wait);
  return (reason == condition || reason == pipe || reason == network) && !queues(wait) &&
         (!cast_.activities[wait.activity].awaits_work ||
          cast_.meaning(wait.activity).loads_input) &&
         !cast_.activities[wait.activity].may_await_child && !cast_.meaning(wait.activity).is_join;
}

// A thread that hands a job to others and waits for it is not starved. One that is starved has work
// of its own, and its suppliers carry on while it does that work.
void Judge::find_starvation() {
  for (auto& [crews, supply] : supplies_) {
    if (supply.deliveries < 5 || size_t{supply.waiting} * 20 < pursuit_.scenes.size()) continue;
    uint32_t working = 0;
    uint32_t supplied = 0;
    for (const Scene& scene : pursuit_.scenes) {
      const auto has = [&](uint32_t crew, auto&& fits) {
        return std::ranges::any_of(scene.states, [&](const State& state) {
          return cast_.crew(state) == crew && fits(state);
        });
      };
      if (!has(crews.second, [](const State&) { return true; }) ||
          !has(crews.first, [&](const State& state) { return cast_.works(state); }))
        continue;
      ++working;
      supplied += has(crews.second,
                      [&](const State& state) {
                        return !cast_.spins(state) &&
                               cast_.reason(state) != WaitReason::condition &&
                               cast_.reason(state) != WaitReason::pipe;
                      })
                      ? 1
                      : 0;
    }
    supply.starves =
        crews.first != crews.second && working * 30 >= supply.waiting && supplied * 2 >= working;
  }
}

}  // namespace skein::questions
