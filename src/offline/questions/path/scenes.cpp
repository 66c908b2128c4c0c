#include "questions/path/scenes.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "model/sums.hpp"

namespace skein::questions {
namespace {

// Fills in one thread's states, from its stints in order of time.
class Painter {
 public:
  Painter(const Activities& activities, std::span<const Scene> scenes, std::vector<State*> states,
          Nanos start)
      : activities_(activities), scenes_(scenes), states_(std::move(states)), reached_(start) {}

  void take(Nanos time, const Stint& stint) {
    run_until(time);
    stint.is_wait ? take_wait(time, stint) : take_sample(time, stint);
  }

  void finish() {
    end_wait();
    for (State* state : runnable_) state->code = last_sample_;
  }

 private:
  // A sample stands for the running time before it that no other sample stands for. That time is
  // kept as a heap, from whose top each sample takes its period. What is left at the end was not
  // recorded, or has been cut away.
  void run_until(Nanos time) {
    for (; next_ < states_.size() && scenes_[next_].time < time; ++next_) {
      State& state = *states_[next_];
      state.start = state.end = scenes_[next_].time;
      const Nanos height = height_ + (state.start - reached_);
      if (height < 0) {
        state.activity = state.code = last_sample_;
      } else {
        unclaimed_.emplace_back(height, &state);
      }
    }
    if (time > reached_) height_ = std::min(height_ + (time - reached_), time_limit);
    reached_ = std::max(reached_, time);
  }

  void take_sample(Nanos time, const Stint& sample) {
    // The edges of waits are estimates, so a sample may come before the time that it stands for.
    constexpr Nanos most_in_advance = 20'000'000;
    height_ = std::max(height_ - sample.length, -most_in_advance);
    for (; !unclaimed_.empty() && unclaimed_.back().first >= height_; unclaimed_.pop_back()) {
      State& state = *unclaimed_.back().second;
      state.activity = state.code = sample.activity;
      state.start = state.end = time;
    }
    last_sample_ = sample.activity;
    for (State* state : runnable_) state->code = sample.activity;
    runnable_.clear();
  }

  void take_wait(Nanos time, const Stint& wait) {
    if (wait.switches > 0 || wait.activity != wait_activity_ || time > wait_.end) {
      end_wait();
      wait_.start = time;
      wait_activity_ = wait.activity;
    }
    wait_.end = time + wait.length;
    reached_ = std::max(reached_, wait_.end);
    for (; next_ < states_.size() && scenes_[next_].time < wait_.end; ++next_) {
      State& state = *states_[next_];
      state.activity = wait.activity;
      state.awaited = activities_.living(wait.awaited_tid, scenes_[next_].time).value_or(nobody);
      state.is_wait = true;
      state.is_brief = wait.is_brief;
      state.is_many = wait.switches > 1;
      waiting_.push_back(&state);
      if (activities_[wait.activity].reason == WaitReason::preempted) runnable_.push_back(&state);
    }
  }

  void end_wait() {
    for (State* state : waiting_)
      std::tie(state->start, state->end) = std::tie(wait_.start, wait_.end);
    waiting_.clear();
  }

  const Activities& activities_;
  std::span<const Scene> scenes_;  // of its life
  std::vector<State*> states_;     // one for each of those
  size_t next_ = 0;
  Nanos reached_;
  Nanos height_ = 0;
  std::vector<std::pair<Nanos, State*>> unclaimed_;
  uint32_t last_sample_ = no_activity;
  TimeRange wait_;  // the latest, with all its pieces so far
  uint32_t wait_activity_ = no_activity;
  std::vector<State*> waiting_;
  std::vector<State*> runnable_;
};

size_t affordable_scenes(const Activities& activities, std::span<const TimeRange> stretches,
                         size_t most) {
  constexpr double most_states = 100'000;
  constexpr size_t fewest = 100;
  const TimeRange all = {stretches.front().start, stretches.back().end};
  double lives = 0;
  for (const SeenThread& thread : activities.threads()) {
    lives += std::max(0.0, static_cast<double>(std::min(thread.life.end, all.end)) -
                               static_cast<double>(std::max(thread.life.start, all.start)));
  }
  const double alive = std::max(1.0, lives / static_cast<double>(all.end - all.start));
  return std::clamp(static_cast<size_t>(most_states / alive), std::min(fewest, most), most);
}

}  // namespace

const State* Scene::of(uint32_t thread) const {
  const auto found = std::ranges::lower_bound(states, thread, {}, &State::thread);
  return found != states.end() && found->thread == thread ? &*found : nullptr;
}

Scenes Scenes::over(Activities& activities, std::span<const TimeRange> stretches, size_t most) {
  Nanos whole = 0;
  for (const TimeRange stretch : stretches) add_to(whole, stretch.end - stretch.start);
  std::vector<Scene> scenes;
  if (whole <= 0) return {activities, scenes, 0};
  const auto count = static_cast<Nanos>(affordable_scenes(activities, stretches, most));
  const Nanos step = whole / count + (whole % count != 0 ? 1 : 0);
  for (const TimeRange stretch : stretches) {
    for (Nanos start = stretch.start; start < stretch.end;) {
      const Nanos length = std::min(step, stretch.end - start);
      // Moments at equal distances could keep meeting the same part of a program's loop.
      const double offset = std::fmod(static_cast<double>(scenes.size()) * std::numbers::phi, 1.0);
      scenes.push_back({scenes.size(),
                        start + static_cast<Nanos>(offset * static_cast<double>(length - 1)),
                        length});
      start += length;
    }
  }
  return {activities, std::move(scenes), 0};
}

Scenes Scenes::at(Activities& activities, std::span<const Nanos> times, Nanos margin) {
  std::vector<Scene> scenes;
  for (const Nanos time : times) scenes.push_back({scenes.size(), time});
  return {activities, std::move(scenes), margin};
}

Scenes::Scenes(Activities& activities, std::vector<Scene> scenes, Nanos margin)
    : scenes_(std::move(scenes)) {
  if (scenes_.empty()) return;
  const auto scenes_of = [&](const SeenThread& thread) {
    const auto from = [&](Nanos time) {
      return std::ranges::lower_bound(scenes_, time, {}, &Scene::time);
    };
    return std::span<const Scene>(from(thread.life.start), from(thread.life.end + margin));
  };
  std::vector<size_t> free_places(scenes_.size() + 1);
  for (const SeenThread& thread : activities.threads()) {
    for (const Scene& scene : scenes_of(thread)) ++free_places[scene.number + 1];
  }
  std::partial_sum(free_places.begin(), free_places.end(), free_places.begin());
  states_.resize(free_places.back());
  for (Scene& scene : scenes_) {
    const size_t first = free_places[scene.number];
    scene.states = std::span(states_).subspan(first, free_places[scene.number + 1] - first);
  }

  std::optional<Painter> painter;
  uint32_t painted = nobody;
  activities.read([&](uint32_t thread, Nanos time, const Stint& stint) {
    if (!painter || thread != painted) {
      if (painter) painter->finish();
      painted = thread;
      const SeenThread& seen = activities.threads()[thread];
      std::vector<State*> states;
      for (const Scene& scene : scenes_of(seen))
        states.emplace_back(&states_[free_places[scene.number]++])->thread = thread;
      painter.emplace(activities, scenes_of(seen), std::move(states), seen.life.start);
    }
    painter->take(time, stint);
    return true;
  });
  if (painter) painter->finish();
}

}  // namespace skein::questions
