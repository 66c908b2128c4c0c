// Follows the processes and threads in the kernel's records, and makes samples and waits of them.
#pragma once

#include "base/bytes.hpp"
#include "collector/sampling/code_maps.hpp"
#include "collector/sampling/harvest.hpp"
#include "live/gate.hpp"

namespace skein::collector {

class Tasks {
 public:
  Tasks(Nanos period, const live::Gate& gate, CodeMaps& code, Harvest& harvest)
      : period_(period), gate_(gate), code_(code), harvest_(harvest) {}

  // A thread that was there before the records began.
  void adopt(const Task& task);
  // A record of a PerfRing. They must come in order of time.
  void take(std::string_view record, Nanos time);
  // Gives out the waits that are going on, as far as they have come.
  void flush(Nanos time);

  // The records tell exactly when a thread waits, but only a look at it tells for what. Call this
  // after all records up to that look.
  void see_blocked(int64_t tid, Nanos time, const SharedBlockage& blockage);
  void see_throttled(Nanos time, Nanos more) { throttled_ = {time, more}; }
  // The CPU time that its samples stand for, since the last call.
  Nanos take_sampled(int64_t tid);
  // Forgets the threads that had ended by the last call. Their samples have been asked for by now.
  void forget_ended();

  uint32_t thinning = 1;  // one sample in so many is kept
  Nanos last_sample = 0;
  Nanos last_python_sample = 0;

 private:
  struct Thread {
    Task task;
    Nanos off_since = 0;  // 0 while it runs
    bool preempted = false;
    uint32_t switches = 0;  // of that wait; 0 once a piece of it has been given out
    SharedBlockage blockage;
    SharedBlockage last_short;
    Nanos last_short_at = 0;
    uint32_t passed_over = 0;  // samples
    Nanos sampled = 0;
  };

  void revive(int64_t tid);
  Thread& thread_of(ByteReader& ids);
  void read_sample(ByteReader body, Nanos time, bool is_in_kernel);
  void read_mapping(ByteReader body);
  void read_name(ByteReader body, Nanos time, bool is_exec);
  void read_fork(ByteReader body, Nanos time);
  void read_exit(ByteReader body, Nanos time);
  void read_switch(ByteReader body, Nanos time, uint16_t flags);
  void give_out_wait(Thread& thread, Nanos time);
  void announce(const Task& task, int64_t parent_pid, Nanos time);

  Nanos period_;
  const live::Gate& gate_;
  CodeMaps& code_;
  Harvest& harvest_;
  std::unordered_map<int64_t, Thread> threads_;
  std::vector<int64_t> ended_;
  std::vector<int64_t> ended_earlier_;
  std::unordered_map<int64_t, size_t> thread_counts_;  // by process
  std::pair<Nanos, Nanos> throttled_;
};

}  // namespace skein::collector
