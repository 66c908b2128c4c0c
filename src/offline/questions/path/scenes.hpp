// What every thread was doing at some chosen moments. The budget and the path are worked out from a
// bounded number of these, so that their cost and their result do not depend on a trace's size.
#pragma once

#include <span>

#include "questions/path/activities.hpp"

namespace skein::questions {

constexpr uint32_t nobody = UINT32_MAX;
constexpr uint32_t no_activity = UINT32_MAX;  // of running time that was not recorded

// One thread at one moment.
struct State {
  uint32_t thread = 0;
  uint32_t activity = no_activity;
  uint32_t code = no_activity;  // what it runs; for one that lacks a processor, what it runs next
  uint32_t awaited = nobody;
  Nanos start = 0;  // of its whole wait, or else both are the time of its sample
  Nanos end = 0;
  bool is_wait = false;
  bool is_brief = false;
  bool is_many = false;  // waits, between which it runs
};

struct Scene {
  size_t number = 0;
  Nanos time = 0;
  Nanos length = 0;               // of the stretch that it stands for
  std::span<const State> states;  // of the living threads, in the order of their numbers

  // Null if that thread is not alive.
  [[nodiscard]] const State* of(uint32_t thread) const;
};

class Scenes {
 public:
  // Spread evenly over those stretches, which must be in order and apart. There are `most`, or
  // fewer where there are many threads.
  static Scenes over(Activities& activities, std::span<const TimeRange> stretches, size_t most);
  // At those times, which must be in order. Threads live on for `margin` after they were last seen.
  static Scenes at(Activities& activities, std::span<const Nanos> times, Nanos margin);

  Scenes(Scenes&&) = default;
  Scenes& operator=(Scenes&&) = default;
  Scenes(const Scenes&) = delete;
  Scenes& operator=(const Scenes&) = delete;
  ~Scenes() = default;

  [[nodiscard]] auto begin() const { return scenes_.begin(); }
  [[nodiscard]] auto end() const { return scenes_.end(); }
  [[nodiscard]] size_t size() const { return scenes_.size(); }
  [[nodiscard]] const Scene& operator[](size_t number) const { return scenes_[number]; }

 private:
  Scenes(Activities& activities, std::vector<Scene> scenes, Nanos margin);

  std::vector<Scene> scenes_;
  std::vector<State> states_;
};

}  // namespace skein::questions
