// Divides one thread's wall time among running, waiting for a processor, and the waits that looks
// at it have caught.
//
// The kernel counts the first two, so the time that it was blocked between two looks is known too.
// Of that, a wait that either look found gets what it can have lasted. The rest was spent in waits
// too short to be caught. Those are taken to be like the short ones that were caught lately, in the
// proportions in which looks have found these.
#pragma once

#include "collector/sampling/harvest.hpp"
#include "collector/sampling/thread_files.hpp"

namespace skein::collector {

struct Look {
  Nanos time = 0;
  ThreadTimes times;
  Nanos throttled = 0;  // how long its cgroup has been held back, in all
};

class TimeAccount {
 public:
  struct Stretch {
    Nanos start = 0;
    Nanos end = 0;
    SharedBlockage blockage;
    uint32_t switches = 0;
  };

  explicit TimeAccount(const Look& start)
      : settled_(start), latest_(start), before_latest_(start.time) {}

  void see_running(const Look& look);
  void see_blocked(const Look& look, SharedBlockage blockage);
  // It has not run since the last look, which found it blocked. A lock may have a new holder.
  void see_still_blocked(const Look& look, const SharedBlockage& blockage);
  // Gives out all up to the last look. More looks may follow.
  void flush();

  // These are for the caller to take. Stretches are in order of time, and never overlap.
  std::vector<Stretch> stretches;
  Nanos ran = 0;

 private:
  void note(const Look& look);
  // Up to the latest look. Returns how much of the blocked time is left for the wait that it found.
  Nanos settle(bool is_blocked);
  void give_out_unseen();
  void add(Stretch stretch);
  // For a wait that only one look has found.
  void note_short(const SharedBlockage& blockage, Nanos owed);
  void add_guess(Stretch stretch);

  Look settled_;  // all time before it is accounted for, but for `open_` and `unseen_`
  Look latest_;
  Nanos before_latest_;
  bool has_just_run_ = false;

  std::optional<Stretch> open_;  // the last wait that was caught; it ends where `settled_` is
  bool is_open_long_ = false;    // more than one look has found it
  Nanos longest_tail_ = 0;       // from then to the first look that did not find it
  // What lies just before `open_`, and cannot be named until it is known whether that is short.
  std::vector<Stretch> unseen_;
  Nanos longest_head_ = 0;  // from the look before the one that found `open_`
  bool has_unseen_before_ = false;

  struct ShortWait {
    SharedBlockage blockage;
    Nanos owed = 0;  // what the looks that found it stand for, less what it has been given
    uint64_t last_look = 0;
  };
  std::vector<ShortWait> short_waits_;
  uint64_t looks_ = 0;
};

}  // namespace skein::collector
