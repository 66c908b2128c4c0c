#include "questions/path/wakers.hpp"

#include <set>

namespace skein::questions {
namespace {

struct Ending {
  Nanos time;
  uint32_t thread;
  uint32_t activity;

  auto operator<=>(const Ending&) const = default;
};

// Evenly chosen, so that there are no more than `most`.
std::vector<Ending> some_of(const std::set<Ending>& all, size_t most) {
  const size_t stride = all.size() / most + 1;
  std::vector<Ending> chosen;
  for (size_t place = 0; const Ending& ending : all) {
    if (place++ % stride == 0) chosen.push_back(ending);
  }
  return chosen;
}

}  // namespace

Wakers::Wakers(Activities& activities, const Cast& cast, const Scenes& scenes)
    : cast_(cast), scenes_(scenes) {
  find_suspects(activities, scenes);
}

bool Wakers::is_open_ended(const State& wait) const {
  using enum WaitReason;
  if (!wait.is_wait || wait.awaited != nobody) return false;
  const Activity& activity = cast_.activities[wait.activity];
  return activity.awaits_work || activity.reason == condition || activity.reason == pipe ||
         activity.object == "event loop" ||
         (activity.reason == child && activity.object == "thread") || is_local_socket(activity);
}

void Wakers::count_awake(const Scene& scene, Counts& counts) const {
  std::vector<uint32_t> crews;
  for (const State& state : scene.states) {
    if (!state.is_wait || state.is_many || cast_.wants_processor(state) ||
        state.end - scene.time <= leeway || scene.time - state.start <= leeway) {
      if (!cast_.is_drivers(state)) crews.push_back(cast_.crew(state));
    }
  }
  std::ranges::sort(crews);
  crews.erase(std::ranges::unique(crews).begin(), crews.end());
  for (const uint32_t crew : crews) ++counts[crew];
}

void Wakers::find_suspects(Activities& activities, const Scenes& scenes) {
  constexpr size_t looked_at = 1000;
  std::set<Ending> all;
  Counts by_chance;
  Counts alive;
  const size_t stride = scenes.size() / looked_at + 1;
  for (size_t number = 0; number < scenes.size(); number += stride) {
    const Scene& scene = scenes[number];
    count_awake(scene, by_chance);
    std::set<uint32_t> crews;
    for (const State& state : scene.states) {
      crews.insert(cast_.crew(state));
      if (is_open_ended(state) && !cast_.is_drivers(state))
        all.insert({state.end - 1, state.thread, state.activity});
    }
    for (const uint32_t crew : crews) ++alive[crew];
  }
  const std::vector<Ending> endings = some_of(all, std::clamp<size_t>(scenes.size(), 1, looked_at));
  std::vector<Nanos> times(endings.size());
  std::ranges::transform(endings, times.begin(), &Ending::time);

  struct Tally {
    uint32_t endings = 0;
    Counts awake;
  };
  std::map<uint32_t, Tally> tallies;
  for (const Scene& scene : Scenes::at(activities, times, leeway)) {
    const Ending& ending = endings[scene.number];
    Tally& tally = tallies[ending.activity];
    ++tally.endings;
    count_awake(scene, tally.awake);
    if (const State* waiter = scene.of(ending.thread)) tally.awake.erase(cast_.crew(*waiter));
  }
  for (const auto& [activity, tally] : tallies) {
    std::vector<std::pair<double, uint32_t>> ranked;
    for (const auto& [crew, awake] : tally.awake) {
      const double share = static_cast<double>(awake) / tally.endings;
      const double chance = static_cast<double>(by_chance[crew]) / std::max(alive[crew], 1U);
      if (share >= 0.7) ranked.emplace_back(share - chance, crew);
    }
    std::ranges::sort(ranked, std::greater());
    for (const auto& [excess, crew] : ranked)
      suspects_[activity].push_back({crew, tally.endings >= 5 && excess >= 0.3});
  }
}

std::span<const Wakers::Suspect> Wakers::of(const State& wait) const {
  const auto found = suspects_.find(wait.activity);
  return found == suspects_.end() ? std::span<const Suspect>() : found->second;
}

bool Wakers::is_polled_by(const State& sleep, const State& worker) const {
  constexpr size_t looked_at = 500;
  const auto [known, is_new] = polled_.try_emplace({sleep.thread, cast_.crew(worker)});
  if (!is_new) return known->second;
  size_t working = 0;
  size_t beside = 0;
  for (size_t number = 0; number < scenes_.size(); number += scenes_.size() / looked_at + 1) {
    const Scene& scene = scenes_[number];
    const State* sleeper = scene.of(sleep.thread);
    if (sleeper == nullptr || std::ranges::none_of(scene.states, [&](const State& state) {
          return &state != sleeper && cast_.crew(state) == cast_.crew(worker) && cast_.works(state);
        }))
      continue;
    ++working;
    beside += cast_.works(*sleeper) ? 1 : 0;
  }
  return known->second = beside * 10 < working;
}

}  // namespace skein::questions
