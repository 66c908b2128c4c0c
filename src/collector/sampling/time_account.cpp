#include "collector/sampling/time_account.hpp"

#include <utility>

namespace skein::collector {
namespace {

// The kernel's ticks are up to this far apart, so a running thread's sum may be this far behind.
constexpr Nanos longest_lag = 10'000'000;
constexpr Nanos longest_unsettled = 50'000'000;
constexpr uint64_t most_looks_since_short = 100;
constexpr size_t most_short_waits = 16;

bool are_alike(const Blockage& one, const Blockage& other) {
  const auto is_same = [](live::CodeAddress a, live::CodeAddress b) {
    return a.module == b.module && a.offset == b.offset;
  };
  return one.reason == other.reason && one.object == other.object &&
         std::ranges::equal(one.frames, other.frames, is_same);
}

}  // namespace

void TimeAccount::note(const Look& look) {
  if (open_ && longest_tail_ == 0) longest_tail_ = look.time - latest_.time;
  ++looks_;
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
  const bool has_unseen = look.times.turns > settled_.times.turns + 1;
  const Nanos head = settle(true);
  has_unseen_before_ = has_unseen;
  longest_head_ = look.time - before_latest_;
  open_ = {look.time - head, look.time, std::move(blockage), 1};
  is_open_long_ = false;
  longest_tail_ = 0;
}

void TimeAccount::see_still_blocked(const Look& look, const SharedBlockage& blockage) {
  if (!open_) return;
  is_open_long_ = true;
  give_out_unseen();
  if (blockage != open_->blockage) {
    open_->end += (look.time - open_->end) / 2;
    add(*open_);
    open_ = {open_->end, 0, blockage, 0};
  }
  settled_.time = open_->end = latest_.time = look.time;
  settled_.throttled = latest_.throttled = look.throttled;
}

Nanos TimeAccount::settle(bool is_blocked) {
  const Nanos running = std::max<Nanos>(latest_.times.ran - settled_.times.ran, 0);
  Nanos delayed = std::max<Nanos>(latest_.times.delayed - settled_.times.delayed, 0);
  Nanos blocked = latest_.time - settled_.time - running - delayed;
  Nanos cursor = settled_.time;
  const uint64_t turns = latest_.times.turns - std::min(settled_.times.turns, latest_.times.turns);
  auto switches = static_cast<uint32_t>(is_blocked && turns > 0 ? turns - 1 : turns);

  const Nanos longest_head = is_blocked ? latest_.time - before_latest_ : 0;
  if (open_) {
    // It is below zero if the thread was taken to be asleep when it had just been woken.
    const Nanos likely =
        is_blocked ? std::min(blocked / 2, longest_tail_) : std::min(blocked, longest_tail_ / 2);
    const Nanos tail = blocked < 0 ? std::max(blocked, open_->start - cursor) : likely;
    blocked -= tail;
    cursor = open_->end += tail;
    // Amid other waits, how much lies next to a look says nothing of the one that it found.
    const bool is_guess = !is_open_long_ && (has_unseen_before_ || turns > 1);
    if (!is_open_long_)
      note_short(open_->blockage, is_guess ? (longest_head_ + longest_tail_) / 2 : 0);
    if (is_guess) open_->switches += std::exchange(switches, 0);
    give_out_unseen();
    is_guess ? add_guess(*open_) : add(*open_);
    open_.reset();
  }
  const Nanos head = std::clamp<Nanos>(blocked, 0, longest_head);
  Nanos unseen = std::max<Nanos>(blocked - head - (is_blocked ? 0 : longest_lag), 0);

  // Some kernels count the time for which a cgroup is held back as a wait for a processor.
  const Nanos limited =
      std::clamp<Nanos>(latest_.throttled - settled_.throttled, 0, delayed + unseen);
  unseen -= std::max<Nanos>(limited - delayed, 0);
  delayed = std::max<Nanos>(delayed - limited, 0);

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
  give_out_unseen();
  settled_.time = std::min(cursor + running, latest_.time);
  return 0;
}

void TimeAccount::give_out_unseen() {
  for (Stretch& stretch : unseen_) stretch.blockage ? add(stretch) : add_guess(stretch);
  unseen_.clear();
}

void TimeAccount::note_short(const SharedBlockage& blockage, Nanos owed) {
  auto known = std::ranges::find_if(
      short_waits_, [&](const ShortWait& each) { return are_alike(*each.blockage, *blockage); });
  if (known == short_waits_.end()) {
    if (short_waits_.size() == most_short_waits)
      short_waits_.erase(std::ranges::min_element(short_waits_, {}, &ShortWait::last_look));
    known = short_waits_.emplace(short_waits_.end());
  }
  *known = {blockage, known->owed + owed, looks_};
}

// It goes to the wait that is owed most, unless that would only leave its own owed as much.
void TimeAccount::add_guess(Stretch stretch) {
  std::erase_if(short_waits_, [&](const ShortWait& each) {
    return looks_ - each.last_look > most_looks_since_short;
  });
  const Nanos length = stretch.end - stretch.start;
  const auto chosen = std::ranges::max_element(short_waits_, {}, [&](const ShortWait& each) {
    return each.owed + (each.blockage == stretch.blockage ? length : 0);
  });
  if (chosen != short_waits_.end()) {
    stretch.blockage = chosen->blockage;
    chosen->owed -= length;
    // The looks may stand for more or less than the kernel has counted. That must not add up.
    const auto [least, most] = std::ranges::minmax(short_waits_, {}, &ShortWait::owed);
    const Nanos surplus = least.owed > 0 ? least.owed : std::min<Nanos>(most.owed, 0);
    for (ShortWait& each : short_waits_) each.owed -= surplus;
  }
  add(std::move(stretch));
}

void TimeAccount::add(Stretch stretch) {
  if (stretch.end > stretch.start) stretches.push_back(std::move(stretch));
}

void TimeAccount::flush() {
  if (!open_ || longest_tail_ != 0) {
    if (has_just_run_ || latest_.times != settled_.times) settle(false);
    if (!open_) return;
  }
  if (!is_open_long_) note_short(open_->blockage, 0);
  give_out_unseen();
  add(*open_);
  open_->start = open_->end;
  open_->switches = 0;
}

}  // namespace skein::collector
