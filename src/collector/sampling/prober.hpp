// Looks at each thread of some processes and their descendants, through /proc. It needs no perf
// events, loads nothing into them, and never stops, wakes or signals a thread.
#pragma once

#include <poll.h>

#include "collector/options.hpp"
#include "collector/sampling/blockages.hpp"
#include "collector/sampling/glimpses.hpp"
#include "collector/sampling/hardware_counters.hpp"
#include "collector/sampling/map_reader.hpp"
#include "collector/sampling/newest_pid.hpp"
#include "collector/sampling/pace.hpp"
#include "collector/sampling/stack_walk.hpp"
#include "collector/sampling/tasks.hpp"
#include "collector/sampling/time_account.hpp"

namespace skein::collector {

class Prober {
 public:
  // `tasks` is null without perf events. With them it keeps the code maps and tells of new
  // processes, and if the options are dense it has the exact waits too.
  // catch_up() gives it the records so far.
  Prober(const SampleOptions& options, CodeMaps& code, Tasks* tasks, Harvest& harvest,
         std::function<void()> catch_up);

  // Of one that is not new, only the time from now on counts.
  void follow(int64_t pid, bool is_new);
  // Follows the orphans that the kernel hands to this process, too, apart from that one.
  void follow_orphans(int64_t helper_pid);

  [[nodiscard]] std::vector<int64_t> processes() const;

  // Those that poll() finds readable when a process ends. Call note_endings() then.
  void add_handles(std::vector<pollfd>& handles);
  void note_endings();

  Activity look(Nanos throttled);
  // Gives out all up to the last look.
  void flush();
  // The same, and the next look begins anew.
  void pause();

 private:
  struct Thread {
    Task task;
    ThreadFiles files;
    Nanos found = 0;
    Nanos born = 0;
    std::optional<TimeAccount> account;
    Look last;
    SharedBlockage blockage;  // null while it runs
    int quiet_looks = 0;
    Nanos named = 0;
    Nanos unsampled = 0;
    Glimpses glimpses;
    HardwareCounters hardware;
    bool is_new = true;
    bool is_hidden = false;
    int searches_owed = 1;  // for its children
    bool has_ended = false;
  };

  struct Program {
    int64_t pid = 0;
    clockid_t clock{};
    bool is_in_container = false;
    bool has_had_threads = false;  // beside its first
    std::map<int64_t, Thread> threads;
    Nanos last_seen = 0;
    File handle;                 // a pidfd, until it has told of the end
    std::optional<Nanos> ended;  // when it did
    bool is_polled = false;      // the sampler has taken the handle
    Nanos cpu_told = -1;  // of threads that are gone, as far as looks or a finding have told it
    Nanos cpu = 0;
    Nanos cpu_of_others = 0;  // of threads that have ended
    Nanos next_full_look = 0;
    uint64_t stack_start = 0;
    MapReader maps;  // for want of perf events
  };

  // The earlier of the two, unless it was born before the looks began.
  [[nodiscard]] Nanos start_of(Nanos born, Nanos seen) const;
  // False once it has ended.
  bool look_at(Program& program, bool may_have_grown);
  // Finds the children of threads that have run, and forgets those that have ended. False if all
  // have.
  bool follow_up(Program& program, bool may_have_grown);
  void find_threads(Program& program, bool are_new);
  void find_children(const std::string& list);
  void look_at(Program& program, Thread& thread);
  void see_unchanged(Thread& thread, Nanos now, bool has_process_run);
  // Null if it runs.
  SharedBlockage find_blockage(Program& program, Thread& thread, const ThreadTimes& times);
  // Of a running thread, where there are no perf events.
  void glimpse(Program& program, Thread& thread, Nanos now);
  // Returns its state, as `ps` shows it.
  char read_status(Program& program, Thread& thread);
  void count_short_threads(Program& program);
  void give_out(Thread& thread, bool gives_all);
  void end(Program& program, Thread& thread);
  [[nodiscard]] bool has_exact_waits() const { return tasks_ != nullptr && options_.is_dense; }

  SampleOptions options_;
  CodeMaps& code_;
  Tasks* tasks_;
  Harvest& harvest_;
  std::function<void()> catch_up_;
  Family family_;
  Blockages blockages_;
  std::map<int64_t, Program> programs_;
  size_t thread_count_ = 0;
  int64_t helper_pid_ = 0;
  std::optional<ThreadFiles> own_files_;  // if orphans are followed
  bool has_hardware_counters_;
  NewestPid newest_pid_;
  bool was_paused_ = false;
  std::optional<Nanos> looking_since_;
  Nanos throttled_ = 0;
  Activity activity_;
  std::vector<char> stack_room_;
};

}  // namespace skein::collector
