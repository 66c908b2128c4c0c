#include "questions/budget/judge.hpp"

#include <cmath>
#include <numbers>

#include "questions/shared/own_code.hpp"

namespace skein::questions {
namespace {

// A script that starts so many processes pays for each that lives no longer than this.
constexpr uint32_t many_processes = 50;
constexpr Nanos short_life = 25'000'000;

bool is_short_lived(const Process& process) {
  return process.start < time_limit && process.end <= process.start + short_life;
}

// True for that share of all scenes, evenly spread.
bool is_among(const Scene& scene, double share) {
  return std::fmod(static_cast<double>(scene.number) * std::numbers::sqrt2, 1.0) < share;
}

}  // namespace

Judge::Judge(const Pursuit& pursuit) : pursuit_(pursuit), cast_(pursuit.cast) {
  for (const Scene& scene : pursuit.scenes) learn(scene);
  find_starvation();
  for (const Process& process : cast_.catalog.processes) {
    if (is_short_lived(process) && process.ending != Ending::exec)
      ++short_children_[process.parent_pid];
    if (process.ending != Ending::exec) ++children_[process.parent_pid];
  }
  uint32_t late = 0;
  for (const auto& [process, scenes] : lateness_) late += scenes;
  for (const auto& [process, scenes] : lateness_) {
    if (scenes * 3 >= late * 2) straggler_ = process;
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
  if (company.waiting_ranks >= std::max(company.working_peers, 1U) &&
      purpose != Purpose::messaging && purpose != Purpose::starting)
    ++lateness_[cast_.process(last)];
  if (!cast_.wants_processor(last) || purpose != Purpose::plain) return;
  ++computing_scenes_;
  const uint32_t width = cast_.processors() == 0
                             ? company.working_peers
                             : std::min(company.working_peers, cast_.processors());
  if (width < 2 || queue_at(scene, chain).waiter != nullptr) return;
  ++parallel_scenes_;
  parallel_threads_ += width;
}

// Where a lock is unfair, the threads finish one after another. The last then runs alone with
// nobody waiting, and that is the lock's doing too.
double Judge::share_of(const Loss& loss) const {
  const auto alone = alone_.find(loss.crew);
  const uint32_t after = alone == alone_.end() || loss.threads < 2
                             ? 0
                             : std::min(alone->second, loss.scenes / (loss.threads - 1));
  return loss.lost / loss.scenes * (loss.scenes + after) / loss.scenes;
}

double Judge::width() const {
  return parallel_scenes_ == 0 ? 1 : static_cast<double>(parallel_threads_) / parallel_scenes_;
}

bool Judge::takes_delivery(const State& wait) const {
  using enum WaitReason;
  const std::optional<WaitReason> reason = cast_.reason(wait);
  return (reason == condition || reason == pipe || reason == network) && !queues(wait) &&
         (!cast_.activities[wait.activity].awaits_work ||
          cast_.meaning(wait.activity).loads_input) &&
         !cast_.activities[wait.activity].may_await_child && !cast_.meaning(wait.activity).is_join;
}

// A thread that hands a job to others and waits for it is not starved. One that is starved has work
// of its own, and its suppliers carry on while it does that work.
void Judge::find_starvation() {
  for (auto& [crews, supply] : supplies_) {
    if (supply.deliveries < 5 || size_t{supply.waiting} * 20 < pursuit_.scenes.size()) continue;
    uint32_t working = 0;
    uint32_t supplied = 0;
    for (const Scene& scene : pursuit_.scenes) {
      const auto has = [&](uint32_t crew, auto&& fits) {
        return std::ranges::any_of(scene.states, [&](const State& state) {
          return cast_.crew(state) == crew && fits(state);
        });
      };
      if (!has(crews.second, [](const State&) { return true; }) ||
          !has(crews.first, [&](const State& state) { return cast_.works(state); }))
        continue;
      ++working;
      supplied += has(crews.second,
                      [&](const State& state) {
                        return !cast_.spins(state) &&
                               cast_.reason(state) != WaitReason::condition &&
                               cast_.reason(state) != WaitReason::pipe;
                      })
                      ? 1
                      : 0;
    }
    supply.starves =
        crews.first != crews.second && working * 30 >= supply.waiting && supplied * 2 >= working;
  }
}

bool Judge::queues(const State& state) const {
  const std::optional<WaitReason> reason = cast_.reason(state);
  return reason == WaitReason::lock || reason == WaitReason::gil ||
         (reason == WaitReason::condition && cast_.meaning(state.activity).takes_lock) ||
         (cast_.wants_processor(state) && cast_.purpose(state) == Purpose::locking);
}

std::string_view Judge::lock_of(const State& waiter) const {
  return cast_.wants_processor(waiter) ? std::string_view()
                                       : cast_.activities[waiter.activity].object;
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

// Without the lock, all of the waiter's crew could get on at once, as far as there are processors.
Judge::Queue Judge::queue_at(const Scene& scene, const Chain& chain) const {
  const State& last = *chain.back();
  Queue queue;
  if (const auto link = std::ranges::find_if(chain, [&](auto* each) { return queues(*each); });
      link != chain.end()) {
    queue.waiter = *link;
  } else {
    // The thread that the path follows may be the very one that keeps its crew waiting.
    const auto other = std::ranges::find_if(scene.states, [&](const State& each) {
      return cast_.crew(each) == cast_.crew(last) && queues(each) &&
             (each.awaited == last.thread || cast_.meaning(each.activity).takes_lock ||
              (each.is_brief && cast_.wants_processor(last)));
    });
    if (other == scene.states.end()) return {};
    queue.waiter = &*other;
  }
  if (!queues(last)) queue.holder = &last;

  uint32_t waiting = 0;
  uint32_t active = 0;
  for (const State& other : scene.states) {
    if (cast_.crew(other) != cast_.crew(*queue.waiter)) continue;
    if (queues(other)) {
      ++waiting;
    } else if (cast_.wants_processor(other) || &other == queue.holder) {
      ++active;
      if (queue.holder == nullptr) queue.holder = &other;
    }
  }
  if (queue.holder == nullptr) queue.holder = scene.of(queue.waiter->awaited);
  queue.threads = waiting + active;
  uint32_t possible = queue.threads;
  if (cast_.processors() > 0 && (queue.holder == nullptr || cast_.wants_processor(*queue.holder)))
    possible = std::min(possible, cast_.processors());
  queue.lost = std::max(-1.0, 1 - static_cast<double>(active) / possible);
  return queue;
}

// The holder of a brief wait is a guess, which is believed only inside the waiter's own function.
bool Judge::shows_holder(const Queue& queue) const {
  if (queue.holder == nullptr || cast_.doing(*queue.holder) == no_activity ||
      cast_.purpose(*queue.holder) == Purpose::unsampled)
    return false;
  const std::vector<const Frame*>& waiter = cast_.meaning(cast_.doing(*queue.waiter)).own;
  if ((!queue.waiter->is_brief && !cast_.wants_processor(*queue.waiter)) || waiter.empty())
    return true;
  return std::ranges::count(cast_.meaning(cast_.doing(*queue.holder)).own, waiter[0]->function,
                            &Frame::function) > 0;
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

// The thread that starts many short processes, if the chain ends at one of those or at waiting for
// one. Most of them end before they are seen.
const State* Judge::spawner_in(const Chain& chain) const {
  if (cast_.catalog.processes.size() < many_processes) return nullptr;
  const auto process_of = [&](const State* state) -> const Process& {
    return cast_.catalog.processes.at(cast_.process(*state));
  };
  const auto spawner = std::find_if(chain.rbegin(), chain.rend(), [&](const State* link) {
    return !is_short_lived(process_of(link));
  });
  if (spawner == chain.rend()) return nullptr;
  const auto children = short_children_.find(process_of(*spawner).pid);
  const std::optional<WaitReason> reason = cast_.reason(**spawner);
  const bool awaits_child =
      spawner != chain.rbegin() || reason == WaitReason::child || reason == WaitReason::pipe;
  const bool is_short =
      (*spawner)->is_many || (*spawner)->end - (*spawner)->start <= 2 * short_life;
  const bool has_many = children != short_children_.end() && children->second >= many_processes;
  return has_many && awaits_child && is_short ? *spawner : nullptr;
}

// Start-up is paid once, unless a program starts one process after another.
Charge Judge::of_start_up(const Chain& chain) const {
  constexpr uint32_t again_and_again = 10;
  const State& last = *chain.back();
  const int64_t parent = cast_.catalog.processes.at(cast_.process(last)).parent_pid;
  if (const auto siblings = children_.find(parent);
      chain.size() > 1 && siblings != children_.end() && siblings->second >= again_and_again) {
    const State* spawner = chain[chain.size() - 2];
    if (cast_.reason(*spawner) == WaitReason::child || cast_.reason(*spawner) == WaitReason::pipe)
      return {Spending::processes, spawner};
  }
  const std::vector<const Frame*>& own = cast_.meaning(cast_.doing(last)).own;
  const bool has_line =
      !own.empty() && own[0]->line != 0 && is_programs_own(cast_.catalog.code, *own[0]);
  return {Spending::start_up, has_line ? &last : nullptr};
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
  if (state.code == no_activity) return Spending::unsampled;
  switch (cast_.purpose(state)) {
    case Purpose::unsampled:
      return Spending::unsampled;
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
