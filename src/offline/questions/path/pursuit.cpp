#include "questions/path/pursuit.hpp"

namespace skein::questions {
namespace {

constexpr size_t longest_chain = 32;

// Many more scenes than events would only repeat those.
size_t scenes_for(const Activities& activities) {
  return std::clamp<uint64_t>(2 * activities.stints(), 1000, 10'000);
}

}  // namespace

class Pursuit::Choice {
 public:
  Choice(const Scene& scene, const Chain& chain) : scene_(scene), chain_(chain) {}

  // Where several fit, the scenes take them in turn, which divides the time among them.
  const State* any(auto&& fits) const {
    const auto count = static_cast<size_t>(std::ranges::count_if(
        scene_.states, [&](const State& state) { return fits(state) && is_new(state); }));
    size_t left = count == 0 ? 0 : scene_.number % count;
    for (const State& state : scene_.states) {
      if (count > 0 && fits(state) && is_new(state) && left-- == 0) return &state;
    }
    return nullptr;
  }

  // Of those whose time_of() is not after the limit, the one with the latest.
  const State* latest(Nanos limit, auto&& time_of) const {
    const State* best = nullptr;
    Nanos best_time = -time_limit;
    for (const State& state : scene_.states) {
      const std::optional<Nanos> time = time_of(state);
      if (!time || *time > limit || *time <= best_time || !is_new(state)) continue;
      best = &state;
      best_time = *time;
    }
    return best;
  }

 private:
  [[nodiscard]] bool is_new(const State& state) const {
    return std::ranges::find(chain_, &state) == chain_.end();
  }

  const Scene& scene_;
  const Chain& chain_;
};

Pursuit::Pursuit(const Catalog& catalog, Activities& its_activities, const ProcessTree& tree)
    : activities(its_activities),
      scenes(Scenes::over(activities, {{{catalog.info.start, catalog.info.end}}},
                          scenes_for(activities))),
      cast(catalog, activities, scenes, tree.root()->pid),
      tree_(tree),
      roots_(tree.roots()),
      wakers_(activities, cast, scenes) {
  const std::vector<SeenThread>& threads = activities.threads();
  for (uint32_t i = 0; i < threads.size(); ++i) {
    if (catalog.processes.at(threads[i].process).pid != tree.root()->pid) continue;
    if (threads[i].tid == tree.root()->pid) first_ended_ = threads[i].life.end;
    if (heir_ == nobody || threads[i].life.end > threads[heir_].life.end) heir_ = i;
  }
}

const State* Pursuit::first_in(const Scene& scene) const {
  if (const std::optional<uint32_t> first = activities.living(tree_.root()->pid, scene.time))
    return scene.of(*first);
  if (scene.time >= first_ended_ && scene.of(heir_) != nullptr) return scene.of(heir_);
  const auto other = std::ranges::find_if(scene.states, [&](const State& state) {
    return roots_.contains(activities.threads()[state.thread].tid);
  });
  return other != scene.states.end() ? &*other : nullptr;
}

Chain Pursuit::follow(const Scene& scene, int64_t tid) const {
  Chain chain;
  const State* next =
      tid == 0 ? first_in(scene) : scene.of(activities.living(tid, scene.time).value_or(nobody));
  // A chain that comes back to itself is a deadlock.
  while (next != nullptr && chain.size() < longest_chain &&
         std::ranges::find(chain, next) == chain.end()) {
    chain.push_back(next);
    next = next_in(scene, chain);
  }
  return chain;
}

bool Pursuit::mostly_starts_up(int64_t tid, TimeRange time) const {
  int64_t margin = 0;
  for (auto scene = std::ranges::lower_bound(scenes, time.start, {}, &Scene::time);
       scene != scenes.end() && scene->time < time.end; ++scene) {
    const Chain chain = follow(*scene, tid);
    margin += !chain.empty() && cast.purpose(*chain.back()) == Purpose::starting ? 1 : -1;
  }
  return margin > 0;
}

const State* Pursuit::next_in(const Scene& scene, const Chain& chain) const {
  const State& last = *chain.back();
  const Choice choice(scene, chain);
  const Purpose purpose = cast.purpose(last);
  // What a GPU does meanwhile is in its operations.
  if (purpose == Purpose::gpu_call || purpose == Purpose::gpu_wait) return nullptr;
  if (purpose == Purpose::messaging) return rank_awaited_by(last, choice);
  if (cast.spins(last)) {
    return choice.any([&](const State& other) {
      return cast.process(other) == cast.process(last) && cast.works(other);
    });
  }
  if (!last.is_wait || last.is_brief) return nullptr;
  if (last.awaited != nobody) return scene.of(last.awaited);
  if (activities[last.activity].may_await_child) {
    const int64_t child = tree_.awaited_child(cast.process(last), scene.time);
    if (const std::optional<uint32_t> thread = activities.living(child, scene.time))
      return scene.of(*thread);
  }
  if (cast.reason(last) == WaitReason::sleep) {
    return choice.any(
        [&](const State& other) { return cast.works(other) && wakers_.is_polled_by(last, other); });
  }
  if (!wakers_.is_open_ended(last)) return nullptr;
  const State* joined = cast.meaning(last.activity).is_join ? joined_by(last, choice) : nullptr;
  return joined != nullptr ? joined : waker_of(last, choice);
}

// A rank whose code is unknown may well be waiting too, so one that is seen outside MPI goes first.
const State* Pursuit::rank_awaited_by(const State& rank, const Choice& choice) const {
  const auto may_be_outside = [&](const State& other) {
    return cast.crew(other) == cast.crew(rank) && cast.purpose(other) != Purpose::messaging;
  };
  const State* seen =
      choice.any([&](const State& other) { return may_be_outside(other) && cast.is_known(other); });
  return seen != nullptr ? seen : choice.any(may_be_outside);
}

const State* Pursuit::joined_by(const State& wait, const Choice& choice) const {
  return choice.latest(wait.end + Wakers::leeway / 3, [&](const State& other) {
    const Nanos end = activities.threads()[other.thread].life.end;
    return cast.process(other) == cast.process(wait) ? std::optional(end) : std::nullopt;
  });
}

// Threads of one process seldom talk through a pipe or a socket, but for waking an event loop.
bool Pursuit::may_wake(const State& wait, const State& other) const {
  return cast.process(other) != cast.process(wait) || cast.purpose(wait) == Purpose::event_loop ||
         (cast.reason(wait) != WaitReason::pipe && !is_local_socket(activities[wait.activity]));
}

// One that works, or else the one whose own wait ends last before this one does.
const State* Pursuit::waker_in(uint32_t crew, const State& wait, const Choice& choice) const {
  const auto is_member = [&](const State& other) {
    return cast.crew(other) == crew && may_wake(wait, other);
  };
  const State* worker =
      choice.any([&](const State& other) { return is_member(other) && cast.works(other); });
  if (worker != nullptr) return worker;
  return choice.latest(wait.end + Wakers::leeway, [&](const State& other) -> std::optional<Nanos> {
    if (!is_member(other) || !other.is_wait || activities[other.activity].awaits_work)
      return std::nullopt;
    return other.is_many ? std::min(other.end, wait.end) : other.end;
  });
}

const State* Pursuit::waker_of(const State& wait, const Choice& choice) const {
  const std::span<const Wakers::Suspect> suspects = wakers_.of(wait);
  if (!suspects.empty() && suspects[0].is_proven) {
    if (const State* member = waker_in(suspects[0].crew, wait, choice)) return member;
  }
  const State* worker =
      choice.any([&](const State& other) { return may_wake(wait, other) && cast.works(other); });
  // One that waits for work is woken from outside, and its timers are not what it waits for.
  if (worker != nullptr || activities[wait.activity].awaits_work) return worker;
  // And a thread that wakes every few milliseconds is awake at most timeouts by chance.
  if (cast.is_timed(wait) && !cast.meaning(wait.activity).loads_input) return nullptr;
  for (const Wakers::Suspect& suspect : suspects) {
    if (const State* member = waker_in(suspect.crew, wait, choice)) return member;
  }
  return nullptr;
}

}  // namespace skein::questions
