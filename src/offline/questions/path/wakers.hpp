// The kernel does not tell who will end a wait for a condition, a queue or a local socket. But that
// thread must be awake when the wait ends, so the ends of many waits tell which crew it is of.
#pragma once

#include "questions/path/cast.hpp"

namespace skein::questions {

inline bool is_local_socket(const Activity& wait) {
  return wait.reason == WaitReason::network &&
         (wait.object.starts_with("UNIX") || wait.object.starts_with('/') ||
          wait.object.starts_with('@'));
}

class Wakers {
 public:
  // By so much the estimated edges of two threads' waits may disagree.
  static constexpr Nanos leeway = 3'000'000;

  // The scenes cover the whole run.
  Wakers(Activities& activities, const Cast& cast, const Scenes& scenes);

  // Whether another thread of the program may be the one to end it.
  [[nodiscard]] bool is_open_ended(const State& wait) const;

  struct Suspect {
    uint32_t crew = 0;
    bool is_proven = false;  // it was awake far more often than by chance
  };
  // The crews that were awake at most ends of such waits, the likeliest first.
  [[nodiscard]] std::span<const Suspect> of(const State& wait) const;

  // Whether that thread is in this sleep whenever the other's crew works, as one is that polls.
  [[nodiscard]] bool is_polled_by(const State& sleep, const State& worker) const;

 private:
  using Counts = std::map<uint32_t, uint32_t>;  // by crew

  void count_awake(const Scene& scene, Counts& counts) const;
  void find_suspects(Activities& activities, const Scenes& scenes);

  const Cast& cast_;
  const Scenes& scenes_;
  std::unordered_map<uint32_t, std::vector<Suspect>> suspects_;   // by activity
  mutable std::map<std::pair<uint32_t, uint32_t>, bool> polled_;  // by thread and crew
};

}  // namespace skein::questions
