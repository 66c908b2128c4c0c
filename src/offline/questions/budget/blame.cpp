#include "questions/budget/blame.hpp"

#include "questions/shared/largest.hpp"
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
  find_shared(computing);
}

void Blame::find_shared(const Times& times) {
  std::map<std::string_view, std::map<std::string_view, Nanos>> callers;
  for (const auto& [activity, time] : times) {
    const std::vector<const Frame*>& own = cast_.meaning(activity).own;
    for (size_t i = 0; i + 1 < own.size(); ++i) {
      if (own[i]->function != own[i + 1]->function)
        callers[own[i]->function][own[i + 1]->function] += time;
    }
  }
  for (const auto& [function, by_caller] : callers) {
    Nanos all = 0;
    for (const auto& [caller, time] : by_caller) all += time;
    if (by_caller.at(largest_of(by_caller)) * 25 < all * 24) shared_.insert(function);
  }
}

std::string_view Blame::focus_of(const Times& times, std::string_view wanted) const {
  struct Cover {
    Nanos time = 0;
    Nanos own = 0;     // for which it is to blame in any case
    size_t depth = 0;  // from the outermost
  };
  std::map<std::string_view, Cover> covers;
  Nanos all = 0;
  for (const auto& [activity, time] : times) {
    all += time;
    const Frame* blamed = of(activity).function;
    if (blamed == nullptr) continue;
    covers[blamed->function].own += time;
    std::set<std::string_view> counted;
    const std::vector<const Frame*>& own = cast_.meaning(activity).own;
    for (size_t i = 0; i < own.size(); ++i) {
      if (is_nameless(*own[i]) || !counted.insert(own[i]->function).second) continue;
      Cover& cover = covers[own[i]->function];
      cover.time += time;
      cover.depth = std::max(cover.depth, own.size() - 1 - i);
    }
  }
  const Nanos most = all / 5 * 3;
  if (covers.contains(wanted) && covers[wanted].time >= most) return wanted;
  std::vector<std::pair<size_t, std::string_view>> fitting;
  for (const auto& [function, cover] : covers) {
    if (cover.own >= most) return function;
    if (cover.time >= most && function != "main" && function != "<module>")
      fitting.emplace_back(cover.depth, function);
  }
  // A function that others call too would not tell this time from theirs.
  std::ranges::sort(fitting, std::greater());
  const auto found = std::ranges::find_if(
      fitting, [&](const auto& each) { return !shared_.contains(each.second); });
  if (found != fitting.end()) return found->second;
  return fitting.empty() ? std::string_view() : fitting[0].second;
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

Blame::Frames Blame::of(uint32_t activity, std::string_view focus) const {
  const Meaning& meaning = cast_.meaning(activity);
  const std::vector<const Frame*>& own = meaning.own;
  if (own.empty()) return {};
  if (own[0]->language != Language::python && !is_programs_own(cast_.catalog.code, *own[0]))
    return {.callee = has_name(*own[0]) ? own[0] : nullptr};

  // In a stripped program, the function that runs is not the nearest one that has a name.
  if (own[0]->line == 0 && meaning.callee != nullptr && meaning.callee->module == own[0]->module &&
      !has_name(*meaning.callee))
    return {.callee = meaning.library_call};

  size_t line = 0;
  while (line + 1 < own.size() && helpers_.contains(own[line]->function)) ++line;
  size_t function = line;
  while (function + 1 < own.size() && is_nameless(*own[function])) ++function;
  if (const auto found = std::ranges::find(own, focus, &Frame::function);
      !focus.empty() && found != own.end() && own[function]->function != focus)
    line = function = found - own.begin();
  size_t caller = function + 1;
  while (caller + 1 < own.size() && is_nameless(*own[caller])) ++caller;
  return {own[function], own[line], caller < own.size() ? own[caller] : nullptr,
          line > 0 ? own[line - 1] : meaning.callee};
}

}  // namespace skein::questions
