// The threads of a run and what they do, as the rules that follow waits need to know them.
#pragma once

#include "model/catalog.hpp"
#include "questions/path/meanings.hpp"
#include "questions/path/scenes.hpp"

namespace skein::questions {

class Cast {
 public:
  // The scenes cover the whole run.
  Cast(const Catalog& its_catalog, const Activities& its_activities, const Scenes& scenes,
       int64_t first_pid);

  [[nodiscard]] const Meaning& meaning(uint32_t activity) const;
  // The activity whose stack says where it is.
  [[nodiscard]] uint32_t doing(const State& state) const {
    return wants_processor(state) ? state.code : state.activity;
  }
  [[nodiscard]] Purpose purpose(const State& state) const { return meaning(doing(state)).purpose; }
  // Whether a stack tells where it is.
  [[nodiscard]] bool is_known(const State& state) const {
    return doing(state) != no_activity && purpose(state) != Purpose::unsampled;
  }
  // None if it runs.
  [[nodiscard]] std::optional<WaitReason> reason(const State& state) const {
    return state.is_wait ? activities[state.activity].reason : std::nullopt;
  }
  [[nodiscard]] Key process(const State& state) const {
    return activities.threads()[state.thread].process;
  }

  // Threads that have the same job, as those of a pool or the ranks of a job do, are one crew.
  [[nodiscard]] uint32_t crew(const State& state) const { return crews_[state.thread]; }
  // Such a thread does a software GPU's work, or serves a real one.
  [[nodiscard]] bool is_drivers(const State& state) const { return drivers_[state.thread]; }
  // They are of one crew, or run the same function.
  [[nodiscard]] bool are_peers(const State& one, const State& other) const;

  [[nodiscard]] bool wants_processor(const State& state) const {
    return state.is_wait ? reason(state) == WaitReason::preempted : state.activity != no_activity;
  }
  // A timeout would end that wait.
  [[nodiscard]] bool is_timed(const State& wait) const;
  // It runs, but only to wait.
  [[nodiscard]] bool spins(const State& state) const;
  // It has a job in hand, whether or not it gets on with it.
  [[nodiscard]] bool works(const State& state) const;
  // How many the program may use. Zero if the trace does not tell.
  [[nodiscard]] uint32_t processors() const { return processors_; }
  // The name of what the first process ran last.
  [[nodiscard]] std::string_view first_program() const { return first_program_; }

  const Catalog& catalog;
  const Activities& activities;

 private:
  void find_crews(const Scenes& scenes, int64_t first_pid);
  void count_processors(const Scenes& scenes, int64_t first_pid);

  mutable std::unordered_map<StackId, Meaning> by_stack_;
  mutable std::vector<const Meaning*> by_activity_;
  std::vector<uint32_t> crews_;
  std::vector<bool> drivers_;
  uint32_t processors_ = 0;
  std::string_view first_program_;
};

}  // namespace skein::questions
