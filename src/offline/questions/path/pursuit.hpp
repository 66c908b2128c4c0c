// Follows a thread's wait to the thread that has to end it, and so on down the chain.
#pragma once

#include <set>

#include "questions/path/process_tree.hpp"
#include "questions/path/wakers.hpp"

namespace skein::questions {

// Each waits for the next, and the last decides how soon all of them get on.
using Chain = std::vector<const State*>;

class Pursuit {
 public:
  // The tree must have a root.
  Pursuit(const Catalog& catalog, Activities& its_activities, const ProcessTree& tree);

  // From that thread, or else from the program's first. It is empty if that one is not alive.
  [[nodiscard]] Chain follow(const Scene& scene, int64_t tid = 0) const;
  // Whether that is what the thread does, or waits for, in over half of that time.
  [[nodiscard]] bool mostly_starts_up(int64_t tid, TimeRange time) const;

  Activities& activities;
  const Scenes scenes;  // over the whole run
  const Cast cast;

 private:
  // Where a chain may go next.
  class Choice;

  [[nodiscard]] const State* first_in(const Scene& scene) const;
  [[nodiscard]] const State* next_in(const Scene& scene, const Chain& chain) const;
  [[nodiscard]] bool may_wake(const State& wait, const State& other) const;
  [[nodiscard]] const State* waker_in(uint32_t crew, const State& wait, const Choice& choice) const;
  [[nodiscard]] const State* waker_of(const State& wait, const Choice& choice) const;
  [[nodiscard]] const State* rank_awaited_by(const State& rank, const Choice& choice) const;
  [[nodiscard]] const State* joined_by(const State& wait, const Choice& choice) const;

  const ProcessTree& tree_;
  std::set<int64_t> roots_;  // where traces are merged, or cut to some processes
  Wakers wakers_;
  // A process may outlive its first thread. The path then goes on with the one that ends last.
  Nanos first_ended_ = time_limit;
  uint32_t heir_ = nobody;
};

}  // namespace skein::questions
