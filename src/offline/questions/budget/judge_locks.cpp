// The judge's rules for threads that queue for a lock.
#include "questions/budget/judge.hpp"

namespace skein::questions {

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

// Where a lock is unfair, the threads finish one after another. The last then runs alone with
// nobody waiting, and that is the lock's doing too.
double Judge::share_of(const Loss& loss) const {
  const auto alone = alone_.find(loss.crew);
  const uint32_t after = alone == alone_.end() || loss.threads < 2
                             ? 0
                             : std::min(alone->second, loss.scenes / (loss.threads - 1));
  return loss.lost / loss.scenes * (loss.scenes + after) / loss.scenes;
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

}  // namespace skein::questions
