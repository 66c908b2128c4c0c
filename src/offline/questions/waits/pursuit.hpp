// Follows waits to the threads that had to end them, and finds what those did meanwhile.
#pragma once

#include <map>
#include <span>

#include "base/spill_sort.hpp"
#include "model/time_range.hpp"
#include "questions/waits/process_tree.hpp"

namespace skein::questions {

// A wait or a sample, with numbers in place of its texts.
struct ThreadEvent {
  Nanos length = 0;  // a wait's duration, or a sample's period
  int64_t awaited_tid = 0;
  uint32_t thread = 0;
  uint32_t doing = 0;  // the caller's number for its stack, reason and object
  uint32_t lock = 0;   // likewise for the lock that it waits for, from 1
  bool is_wait = false;
  bool may_await_child = false;  // though it does not say which
  bool is_brief = false;         // so that its edges tell nothing about other threads
  bool unused = false;
};

struct PursuedThread {
  Key process = 0;
  int64_t tid = 0;
  std::string name;
  Nanos first = time_limit;
  Nanos last = -time_limit;
};

struct Pursuit {
  // By thread and doing.
  using Times = std::map<std::pair<uint32_t, uint32_t>, Nanos>;

  Times path;                         // of the root's first thread, wherever its waits lead
  std::map<uint32_t, Times> holders;  // by lock: while it was waited for
};

// The events are sorted by their starts, and a sample's is the time at which it was taken.
Pursuit pursue(SpillSort& events, std::span<const PursuedThread> threads, const ProcessTree& tree,
               TimeRange whole);

}  // namespace skein::questions
