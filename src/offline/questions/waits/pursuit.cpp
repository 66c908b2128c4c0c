#include "questions/waits/pursuit.hpp"

#include <set>

#include "base/bytes.hpp"

namespace skein::questions {
namespace {

// It asks what every thread is doing at so many moments, evenly spread, so that its cost does not
// grow with the product of events and waiters.
constexpr Nanos moments = 20'000;
constexpr int longest_chain = 32;
// Running time is given to the thread's next samples. More than this is a stretch that was not
// recorded.
constexpr Nanos most_unclaimed = 200'000'000;

class Pursuer {
 public:
  Pursuer(std::span<const PursuedThread> threads, const ProcessTree& tree, TimeRange whole)
      : threads_(threads),
        tree_(tree),
        states_(threads.size()),
        step_(std::max<Nanos>((whole.end - whole.start) / moments, 1)),
        now_(whole.start + step_ / 2) {
    for (uint32_t i = 0; i < threads.size(); ++i) by_tid_.emplace(threads[i].tid, i);
    const auto first = tree.root() != nullptr ? by_tid_.find(tree.root()->pid) : by_tid_.end();
    if (first == by_tid_.end()) return;
    first_ended_ = threads[first->second].last;
    for (const PursuedThread& thread : threads) {
      if (thread.process == threads[first->second].process &&
          (heir_ == nullptr || thread.last > heir_->last))
        heir_ = &thread;
    }
  }

  void take(Nanos time, const ThreadEvent& event) {
    advance_to(time);
    State& state = states_[event.thread];
    if (event.is_wait) {
      state.wait = event;
      state.wait_end = time + event.length;
      if (event.lock != 0 && event.awaited_tid != 0 && !event.is_brief)
        lock_waiters_.insert(event.thread);
      return;
    }
    claim(state.unclaimed, event.length, event, result.path);
    for (auto& [waiter, owed] : state.unclaimed_by_waiter) {
      // A sample from after the wait may be from after the lock was let go.
      const State& other = states_[waiter];
      if (time < other.wait_end && other.wait.lock != 0 &&
          other.wait.awaited_tid == threads_[event.thread].tid)
        claim(owed, event.length, event, result.holders[other.wait.lock]);
    }
    std::erase_if(state.unclaimed_by_waiter, [&](const auto& each) {
      return each.second == 0 || states_[each.first].wait_end <= time;
    });
  }

  void advance_to(Nanos time) {
    for (; now_ < time; now_ += step_) {
      follow_path();
      std::erase_if(lock_waiters_, [&](uint32_t thread) { return !follow_lock(thread); });
    }
  }

  Pursuit result;

 private:
  struct State {
    ThreadEvent wait;
    Nanos wait_end = -time_limit;
    Nanos unclaimed = 0;  // running time on the path
    std::map<uint32_t, Nanos> unclaimed_by_waiter;
  };

  static void claim(Nanos& unclaimed, Nanos most, const ThreadEvent& sample,
                    Pursuit::Times& times) {
    const Nanos time = std::clamp<Nanos>(most, 0, unclaimed);
    if (time > 0) times[{sample.thread, sample.doing}] += time;
    unclaimed -= time;
  }

  void owe(Nanos& unclaimed) const { unclaimed = std::min(unclaimed, most_unclaimed) + step_; }

  [[nodiscard]] std::optional<uint32_t> living(int64_t tid) const {
    for (auto [place, end] = by_tid_.equal_range(tid); place != end; ++place) {
      const PursuedThread& thread = threads_[place->second];
      if (thread.first <= now_ && now_ < thread.last) return place->second;
    }
    return std::nullopt;
  }

  void follow_path() {
    std::optional<uint32_t> thread =
        tree_.root() != nullptr ? living(tree_.root()->pid) : std::nullopt;
    if (!thread && heir_ != nullptr && now_ >= first_ended_) thread = living(heir_->tid);
    for (int left = longest_chain; thread; --left) {
      State& state = states_[*thread];
      if (state.wait_end <= now_) return owe(state.unclaimed);
      const ThreadEvent& wait = state.wait;
      const int64_t tid = wait.awaited_tid == 0 && wait.may_await_child
                              ? tree_.awaited_child(threads_[*thread].process, now_)
                              : wait.awaited_tid;
      thread = tid != 0 && left > 0 && !wait.is_brief ? living(tid) : std::nullopt;
      if (!thread) result.path[{wait.thread, wait.doing}] += step_;
    }
  }

  // False once it waits for none.
  bool follow_lock(uint32_t waiter) {
    const State& state = states_[waiter];
    if (state.wait_end <= now_ || state.wait.lock == 0 || state.wait.is_brief) return false;
    const std::optional<uint32_t> holder = living(state.wait.awaited_tid);
    if (!holder) return true;
    State& other = states_[*holder];
    if (other.wait_end <= now_) {
      owe(other.unclaimed_by_waiter[waiter]);
    } else if (other.wait.lock != state.wait.lock) {
      result.holders[state.wait.lock][{*holder, other.wait.doing}] += step_;
    }
    return true;
  }

  std::span<const PursuedThread> threads_;
  const ProcessTree& tree_;
  std::vector<State> states_;
  std::unordered_multimap<int64_t, uint32_t> by_tid_;
  std::set<uint32_t> lock_waiters_;
  // A process may outlive its first thread. The path then goes on with the one that ends last.
  Nanos first_ended_ = 0;
  const PursuedThread* heir_ = nullptr;
  Nanos step_;
  Nanos now_;
};

}  // namespace

Pursuit pursue(SpillSort& events, std::span<const PursuedThread> threads, const ProcessTree& tree,
               TimeRange whole) {
  Pursuer pursuer(threads, tree, whole);
  events.drain([&](int64_t time, std::string_view record) {
    pursuer.take(std::min(time, whole.end), ByteReader(record).plain<ThreadEvent>());
  });
  pursuer.advance_to(whole.end);
  return std::move(pursuer.result);
}

}  // namespace skein::questions
