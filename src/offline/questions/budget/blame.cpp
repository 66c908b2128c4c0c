#include "questions/budget/blame.hpp"

#include "questions/shared/own_code.hpp"

namespace skein::questions {

Blame::Blame(const Cast& cast, const Scenes& scenes) : cast_(cast) {
  Times computing;
  Times sleeping;
  for (const Scene& scene : scenes) {
    for (const State& state : scene.states) {
      if (state.activity == no_activity || cast.is_drivers(state)) continue;
      if (!state.is_wait && cast.purpose(state) == Purpose::plain) ++computing[state.activity];
      if (cast.reason(state) == WaitReason::sleep) ++sleeping[state.activity];
    }
  }
  constexpr int deepest = 4;
  for (int depth = 0; depth < deepest && find_helper(computing, 0.9); ++depth) continue;
  find_helper(sleeping, 0.5);
}

bool Blame::find_helper(const Times& times, double least_share) {
  struct Use {
    Nanos time = 0;
    std::map<std::string_view, Nanos> by_caller;
  };
  std::map<std::string_view, Use> uses;
  Nanos all = 0;
  for (const auto& [activity, time] : times) {
    const Frames frames = of(activity);
    if (frames.function == nullptr) continue;
    all += time;
    Use& use = uses[frames.function->function];
    use.time += time;
    if (frames.caller != nullptr && frames.caller->function != frames.function->function)
      use.by_caller[frames.caller->function] += time;
  }
  return std::ranges::any_of(uses, [&](const auto& each) {
    const Use& use = each.second;
    const auto callers = std::ranges::count_if(
        use.by_caller, [&](const auto& caller) { return caller.second * 50 >= use.time; });
    return callers >= 2 &&
           static_cast<double>(use.time) >= least_share * static_cast<double>(all) &&
           helpers_.insert(each.first).second;
  });
}

Blame::Frames Blame::of(uint32_t activity) const {
  const Meaning& meaning = cast_.meaning(activity);
  const std::vector<const Frame*>& own = meaning.own;
  if (own.empty()) return {};
  if (own[0]->language != Language::python && !is_programs_own(cast_.catalog.code, *own[0]))
    return {.callee = has_name(*own[0]) ? own[0] : nullptr};

  size_t line = 0;
  while (line + 1 < own.size() && helpers_.contains(own[line]->function)) ++line;
  size_t function = line;
  while (function + 1 < own.size() && is_nameless(*own[function])) ++function;
  size_t caller = function + 1;
  while (caller + 1 < own.size() && is_nameless(*own[caller])) ++caller;
  return {own[function], own[line], caller < own.size() ? own[caller] : nullptr,
          line > 0 ? own[line - 1] : meaning.callee};
}

}  // namespace skein::questions
