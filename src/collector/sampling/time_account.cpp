#include "collector/sampling/time_account.hpp"

#include <utility>

namespace skein::collector {
namespace {

// The kernel's ticks are up to this far apart, so a running thread's sum may be this far behind.
constexpr Nanos longest_lag = 10'000'000;
constexpr Nanos longest_unsettled = 50'000'000;
constexpr int most_looks_since_short = 100;

}  // namespace

void TimeAccount::note(const Look& look) {
  if (open_ && longest_tail_ == 0) longest_tail_ = look.time - latest_.time;
  if (++looks_since_short_ > most_looks_since_short) last_short_.reset();
  has_just_run_ = look.times != latest_.times;
  before_latest_ = std::exchange(latest_, look).time;
}

void TimeAccount::see_running(const Look& look) {
  note(look);
  // Of one that is kept from running, the kernel has not yet counted that wait.
  if (has_just_run_ && look.time - settled_.time >= longest_unsettled) settle(false);
}

void TimeAccount::see_blocked(const Look& look, SharedBlockage blockage) {
  note(look);
  const Nanos head = settle(true);
  open_ = {look.time - head, look.time, std::move(blockage), 1};
  is_open_long_ = false;
  longest_tail_ = 0;
}

void TimeAccount::see_still_blocked(const Look& look, const SharedBlockage& blockage) {
  if (!open_) return;
  is_open_long_ = true;
  give_out_unseen(last_short_);
  if (blockage != open_->blockage) {
    open_->end += (look.time - open_->end) / 2;
    add(*std::exchange(open_, Stretch{open_->end, 0, blockage, 0}));
  }
  settled_.time = open_->end = latest_.time = look.time;
  settled_.throttled = latest_.throttled = look.throttled;
}

Nanos TimeAccount::settle(bool is_blocked) {
  const Nanos running = std::max<Nanos>(latest_.times.ran - settled_.times.ran, 0);
  Nanos delayed = std::max<Nanos>(latest_.times.delayed - settled_.times.delayed, 0);
  Nanos blocked = latest_.time - settled_.time - running - delayed;
  Nanos cursor = settled_.time;

  const Nanos longest_head = is_blocked ? latest_.time - before_latest_ : 0;
  if (open_) {
    // It is below zero if the thread was taken to be asleep when it had just been woken.
    const Nanos tail = blocked < 0  ? std::max(blocked, open_->start - cursor)
                       : is_blocked ? std::min(blocked / 2, longest_tail_)
                                    : std::min(blocked, longest_tail_ / 2);
    blocked -= tail;
    cursor = open_->end += tail;
    if (!is_open_long_) std::tie(last_short_, looks_since_short_) = std::pair(open_->blockage, 0);
    give_out_unseen(last_short_);
    add(*std::exchange(open_, std::nullopt));
  }
  const Nanos head = std::clamp<Nanos>(blocked, 0, longest_head);
  Nanos unseen = std::max<Nanos>(blocked - head - (is_blocked ? 0 : longest_lag), 0);

  // Some kernels count the time for which a cgroup is held back as a wait for a processor.
  const Nanos limited =
      std::clamp<Nanos>(latest_.throttled - settled_.throttled, 0, delayed + unseen);
  unseen -= std::max<Nanos>(limited - delayed, 0);
  delayed = std::max<Nanos>(delayed - limited, 0);

  const uint64_t turns = latest_.times.turns - std::min(settled_.times.turns, latest_.times.turns);
  auto switches = static_cast<uint32_t>(is_blocked && turns > 0 ? turns - 1 : turns);
  const auto lay_out = [&](Nanos length, const SharedBlockage& blockage) {
    length = std::min(length, latest_.time - head - cursor);
    if (length <= 0) return;
    unseen_.push_back({cursor, cursor + length, blockage, std::exchange(switches, 0)});
    cursor += length;
  };
  lay_out(unseen, nullptr);
  lay_out(delayed, preemption(false));
  lay_out(limited, preemption(true));
  ran += running;
  settled_ = latest_;
  if (is_blocked) return head;
  give_out_unseen(last_short_);
  settled_.time = std::min(cursor + running, latest_.time);
  return 0;
}

void TimeAccount::give_out_unseen(const SharedBlockage& likeness) {
  for (Stretch& stretch : unseen_) {
    if (!stretch.blockage) stretch.blockage = likeness;
    add(std::move(stretch));
  }
  unseen_.clear();
}

void TimeAccount::add(Stretch stretch) {
  if (stretch.end > stretch.start) stretches.push_back(std::move(stretch));
}

void TimeAccount::flush() {
  if (!open_ || longest_tail_ != 0) {
    if (has_just_run_ || latest_.times != settled_.times) settle(false);
    if (!open_) return;
  }
  give_out_unseen(is_open_long_ ? last_short_ : open_->blockage);
  add(*std::exchange(open_, Stretch{open_->end, open_->end, open_->blockage, 0}));
}

}  // namespace skein::collector
