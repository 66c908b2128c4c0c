#include "questions/budget/judge.hpp"

#include <cmath>
#include <numbers>

namespace skein::questions {
namespace {

// True for that share of all scenes, evenly spread.
bool is_among(const Scene& scene, double share) {
  return std::fmod(static_cast<double>(scene.number) * std::numbers::sqrt2, 1.0) < share;
}

}  // namespace

Judge::Judge(const Pursuit& pursuit) : pursuit_(pursuit), cast_(pursuit.cast) {
  for (const Scene& scene : pursuit.scenes) learn(scene);
  find_starvation();
  count_children();
  // A few samples may fall outside MPI in any rank.
  constexpr Nanos least_lateness = 20'000'000;
  Nanos late = 0;
  for (const auto& [process, time] : lateness_) late += time;
  for (const auto& [process, time] : lateness_) {
    if (time >= std::max(late / 3 * 2, least_lateness)) straggler_ = process;
  }
}

void Judge::learn(const Scene& scene) {
  const Chain chain = pursuit_.follow(scene);
  if (chain.empty()) return;
  if (const Queue queue = queue_at(scene, chain); queue.waiter != nullptr) {
    Loss& loss = locks_[lock_of(*queue.waiter)];
    loss.lost += queue.lost;
    ++loss.scenes;
    loss.threads = std::max(loss.threads, queue.threads);
    loss.crew = cast_.crew(*queue.waiter);
  }
  for (size_t link = 0; link + 1 < chain.size(); ++link) {
    const State& wait = *chain[link];
    if (!takes_delivery(wait)) continue;
    Supply& supply = supplies_[{cast_.crew(wait), cast_.crew(*chain[link + 1])}];
    ++supply.waiting;
    if (std::exchange(supply.last_start, wait.start) != wait.start) ++supply.deliveries;
  }
  const State& last = *chain.back();
  ++on_path_[cast_.crew(last)];
  const auto is_of_crew = [&](const State& other) { return cast_.crew(other) == cast_.crew(last); };
  if (std::ranges::count_if(scene.states, is_of_crew) == 1) ++alone_[cast_.crew(last)];
  const Company company = company_of(scene, last);
  const Purpose purpose = cast_.purpose(last);
  // The code of a thread that lacks a processor is only a guess, from its next sample.
  const bool is_seen = cast_.is_known(last) && cast_.reason(last) != WaitReason::preempted;
  if (is_seen && company.waiting_ranks >= std::max(company.working_peers, 1U) &&
      purpose != Purpose::messaging && purpose != Purpose::starting)
    lateness_[cast_.process(last)] += scene.length;
  if (!cast_.wants_processor(last) || purpose != Purpose::plain) return;
  ++computing_scenes_;
  const uint32_t width = cast_.processors() == 0
                             ? company.working_peers
                             : std::min(company.working_peers, cast_.processors());
  if (width < 2 || queue_at(scene, chain).waiter != nullptr) return;
  ++parallel_scenes_;
  parallel_threads_ += width;
}

double Judge::width() const {
  return parallel_scenes_ == 0 ? 1 : static_cast<double>(parallel_threads_) / parallel_scenes_;
}

Judge::Company Judge::company_of(const Scene& scene, const State& state) const {
  Company company;
  for (const State& other : scene.states) {
    const bool is_of_crew = cast_.crew(other) == cast_.crew(state);
    if (is_of_crew && cast_.purpose(other) == Purpose::messaging) ++company.waiting_ranks;
    if (!cast_.wants_processor(other)) continue;
    ++company.wanting;
    if (cast_.is_drivers(other) || cast_.spins(other)) continue;
    ++(cast_.are_peers(state, other) ? company.working_peers : company.rivals);
  }
  return company;
}

Charge Judge::of(const Scene& scene, int64_t tid) const {
  const Chain chain = pursuit_.follow(scene, tid);
  if (chain.empty()) return {};
  if (const std::optional<Charge> charge = by_links(chain)) return *charge;
  const Queue queue = queue_at(scene, chain);
  if (queue.waiter == nullptr) return of_thread(scene, *chain.back());

  const auto loss = locks_.find(lock_of(*queue.waiter));
  const double lost = loss == locks_.end() ? queue.lost : share_of(loss->second);
  if (!is_among(scene, lost)) {
    // The rest is work that would have to be done in any case.
    Charge rest = of_thread(scene, queue.holder != nullptr ? *queue.holder : *queue.waiter);
    if (rest.spending == Spending::serial) rest.spending = Spending::computing;
    rest.holds_up_others = true;
    return rest;
  }
  return {cast_.reason(*queue.waiter) == WaitReason::gil ? Spending::gil : Spending::lock,
          shows_holder(queue) ? queue.holder : queue.waiter, queue.waiter};
}

// Why a thread waits may say more than what the last one in the chain does for it.
std::optional<Charge> Judge::by_links(const Chain& chain) const {
  const State& last = *chain.back();
  for (const State* link : chain) {
    if (cast_.purpose(*link) == Purpose::compiling) return {{Spending::compiling, link}};
  }
  if (const State* spawner = spawner_in(chain)) return {{Spending::processes, spawner}};
  if (cast_.purpose(last) == Purpose::starting) return of_start_up(chain);
  for (size_t link = 0; link < chain.size(); ++link) {
    const State& state = *chain[link];
    const State* waiter = &state == &last ? nullptr : &state;
    if (cast_.meaning(cast_.doing(state)).loads_input) return {{Spending::input, &last, waiter}};
    if (waiter == nullptr || !takes_delivery(state)) continue;
    const auto supply = supplies_.find({cast_.crew(state), cast_.crew(*chain[link + 1])});
    if (supply != supplies_.end() && supply->second.starves)
      return {{Spending::input, &last, waiter}};
  }
  return std::nullopt;
}

Charge Judge::of_thread(const Scene& scene, const State& state) const {
  if (state.activity == no_activity) return {};
  if (state.is_wait && cast_.activities[state.activity].object == cpu_limit_object)
    return {Spending::cpu_limit, &state};
  const Company company = company_of(scene, state);
  if (cast_.process(state) == straggler_ && cast_.purpose(state) != Purpose::messaging &&
      company.waiting_ranks >= std::max(company.working_peers, 1U))
    return {Spending::straggler, &state};
  if (!cast_.wants_processor(state)) return {of_wait(state), &state};
  if (const std::optional<Charge> charge = by_crowd(scene, state, company)) return *charge;
  return {of_running(state, company), &state, nullptr, company.working_peers >= 2,
          company.working_peers};
}

// If the path ever leads to that thread's crew, the run needs its work.
bool Judge::is_rival(const State& state, const State& other) const {
  const auto scenes = on_path_.find(cast_.crew(other));
  return !cast_.is_drivers(other) && !cast_.are_peers(state, other) &&
         (scenes == on_path_.end() || size_t{scenes->second} * 50 < pursuit_.scenes.size());
}

// Threads that share processors lose no time by that alone, since the work is the same. They lose
// it if they spin meanwhile, or if they take a processor from one that has other work.
std::optional<Charge> Judge::by_crowd(const Scene& scene, const State& state,
                                      const Company& company) const {
  const uint32_t processors = cast_.processors();
  if (company.wanting <= std::max(processors, 1U))
    return state.is_wait ? std::optional(Charge{Spending::processor}) : std::nullopt;
  if (processors == 0) return std::nullopt;

  const bool has_rivals = state.is_wait && company.working_peers < processors &&
                          company.rivals + company.working_peers >= 2 * processors;
  size_t left = scene.number % company.wanting;
  const State* spinner = nullptr;
  for (const State& other : scene.states) {
    if (!cast_.wants_processor(other)) continue;
    if (has_rivals && is_rival(state, other))
      return {{Spending::crowding, &other, &state, false, company.wanting}};
    if (left-- == 0 && cast_.purpose(other) == Purpose::signalling) spinner = &other;
  }
  if (spinner == nullptr || cast_.is_drivers(*spinner)) return std::nullopt;
  return {{Spending::crowding, spinner, nullptr, false, company.wanting}};
}

Spending Judge::of_running(const State& state, const Company& company) const {
  if (!cast_.is_known(state)) return Spending::unsampled;
  switch (cast_.purpose(state)) {
    case Purpose::starting:
      return Spending::start_up;
    case Purpose::compiling:
      return Spending::compiling;
    case Purpose::collecting:
      return Spending::garbage;
    case Purpose::modelling:
      return Spending::model;
    case Purpose::messaging:
      return Spending::messages;
    case Purpose::gpu_call:
      return Spending::gpu_call;
    case Purpose::gpu_wait:
      return Spending::gpu_wait;
    case Purpose::signalling:
    case Purpose::locking:
      return Spending::handover;
    case Purpose::syncing:
      return Spending::disk;
    default:
      break;
  }
  const bool is_parallel_elsewhere = parallel_scenes_ * 8 >= computing_scenes_;
  return parallel_scenes_ > 0 && is_parallel_elsewhere && company.working_peers < 2
             ? Spending::serial
             : Spending::computing;
}

Spending Judge::of_wait(const State& wait) const {
  const Activity& activity = cast_.activities[wait.activity];
  const Meaning& meaning = cast_.meaning(wait.activity);
  switch (meaning.purpose) {
    case Purpose::gpu_call:
    case Purpose::gpu_wait:
      return Spending::gpu_wait;
    case Purpose::messaging:
      return Spending::messages;
    case Purpose::modelling:
      return Spending::model;
    case Purpose::pacing:
      return Spending::pacing;
    case Purpose::event_loop:
      // With nothing but its own means to wake itself, it waits for a timer.
      if (activity.object.starts_with("UNIX")) return Spending::sleep;
      break;
    default:
      break;
  }
  if (activity.awaits_work || activity.object == "event loop" || meaning.takes_job)
    return Spending::idle;
  switch (activity.reason.value_or(WaitReason::unknown)) {
    case WaitReason::sleep:
      return Spending::sleep;
    case WaitReason::condition:
      // No thread was at work on ending it.
      return cast_.is_timed(wait) ? Spending::sleep : Spending::waiting;
    case WaitReason::disk:
      return Spending::disk;
    case WaitReason::network:
      return Spending::network;
    case WaitReason::pipe:
      return Spending::pipe;
    case WaitReason::gpu:
      return Spending::gpu_wait;
    case WaitReason::lock:
    case WaitReason::gil:
      return Spending::handover;
    default:
      return Spending::waiting;
  }
}

}  // namespace skein::questions
