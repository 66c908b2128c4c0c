#include "questions/path/cast.hpp"

#include <charconv>

#include "model/host_words.hpp"

namespace skein::questions {

Cast::Cast(const Catalog& its_catalog, const Activities& its_activities, const Scenes& scenes,
           int64_t first_pid)
    : catalog(its_catalog), activities(its_activities), by_activity_(activities.size()) {
  find_crews(scenes, first_pid);
  count_processors(scenes, first_pid);
}

void Cast::count_processors(const Scenes& scenes, int64_t first_pid) {
  // The last program that the first process became counts, as after `taskset`.
  Nanos latest = -time_limit;
  for (const Process& process : catalog.processes) {
    if (process.pid != first_pid || process.start < latest) continue;
    latest = process.start;
    first_program_ = process.name;
    const auto found = process.properties.find(processors_property);
    if (found == process.properties.end()) continue;
    const std::string& digits = found->second;
    std::from_chars(digits.data(), digits.data() + digits.size(), processors_);
  }
  if (processors_ == 0 || scenes.size() == 0) return;
  // A program may bind its first thread to one processor, and others to the rest.
  size_t running = 0;
  for (const Scene& scene : scenes) {
    running += std::ranges::count_if(scene.states, [](const State& state) {
      return !state.is_wait && state.activity != no_activity;
    });
  }
  processors_ =
      std::max(processors_, static_cast<uint32_t>((running + scenes.size() / 2) / scenes.size()));
}

void Cast::find_crews(const Scenes& scenes, int64_t first_pid) {
  // A vote, since a stack may be cut short.
  struct Forerunner {
    const Meaning* meaning = nullptr;
    int64_t margin = 0;
  };
  std::vector<Forerunner> leads(activities.threads().size());
  for (const Scene& scene : scenes) {
    for (const State& state : scene.states) {
      const Meaning& seen = meaning(state.activity);
      Forerunner& lead = leads[state.thread];
      if (seen.entry == nullptr || seen.purpose == Purpose::starting) continue;
      if (lead.margin == 0) lead.meaning = &seen;
      lead.margin += lead.meaning->entry->function == seen.entry->function ? 1 : -1;
    }
  }

  // A process that was only forked has its parent's name and outermost frames, but another job.
  std::map<int64_t, std::string_view> names;
  for (const Process& process : catalog.processes) names[process.pid] = process.name;
  std::map<std::tuple<std::string_view, bool, bool, std::string_view>, uint32_t> numbers;
  for (const SeenThread& thread : activities.threads()) {
    const Meaning* usual = leads[crews_.size()].meaning;
    const Process& process = catalog.processes.at(thread.process);
    const bool is_fork = process.pid != first_pid && names[process.parent_pid] == process.name;
    const std::string_view entry = usual != nullptr ? usual->entry->function : std::string_view();
    crews_.push_back(
        numbers
            .try_emplace({process.name, is_fork, thread.tid == process.pid, entry}, numbers.size())
            .first->second);
    drivers_.push_back(usual != nullptr && usual->is_drivers_thread && thread.tid != process.pid);
  }
}

const Meaning& Cast::meaning(uint32_t activity) const {
  static const Meaning none;
  if (activity == no_activity) return none;
  const Meaning*& known = by_activity_[activity];
  if (known == nullptr) {
    const auto [place, is_new] = by_stack_.try_emplace(activities[activity].stack);
    if (is_new) place->second = meaning_of(catalog.code, place->first);
    known = &place->second;
  }
  return *known;
}

bool Cast::are_peers(const State& one, const State& other) const {
  if (crew(one) == crew(other)) return true;
  // The first thread joins in the work of OpenMP's pool, and of many others.
  const Meaning& first = meaning(one.code);
  const Meaning& second = meaning(other.code);
  const auto is_in = [](const Meaning& stack, const Frame* entry) {
    return entry != nullptr && std::ranges::any_of(stack.own, [&](const Frame* frame) {
             return frame->function == entry->function;
           });
  };
  if (process(one) == process(other))
    return is_in(first, second.entry) || is_in(second, first.entry);
  return !first.own.empty() && !second.own.empty() &&
         first.own[0]->function == second.own[0]->function &&
         first.own[0]->module == second.own[0]->module;
}

bool Cast::is_timed(const State& wait) const {
  return meaning(wait.activity).is_timed || activities[wait.activity].object == timed_object;
}

bool Cast::spins(const State& state) const {
  return wants_processor(state) &&
         (purpose(state) == Purpose::signalling || purpose(state) == Purpose::messaging);
}

bool Cast::works(const State& state) const {
  using enum WaitReason;
  if (is_drivers(state)) return false;
  if (wants_processor(state)) return !spins(state);
  const std::optional<WaitReason> waits_for = reason(state);
  return waits_for == disk || waits_for == lock || waits_for == gil || waits_for == gpu ||
         (waits_for &&
          (purpose(state) == Purpose::gpu_call || purpose(state) == Purpose::gpu_wait));
}

}  // namespace skein::questions
