// Learns how processes end, though they are not the collector's children, and when they call exec.
#pragma once

#include <map>
#include <mutex>
#include <thread>

#include "base/file.hpp"
#include "live/layout.hpp"
#include "store/live/process_table.hpp"

namespace skein::collector {

// Whether a fault of its own killed it, rather than a signal that somebody sent.
bool has_crashed(const Process& process);

// A thread of its own staffs the reception, and looks at young processes more often than the
// collector drains. All methods are for the collector's thread.
class ProcessWatch {
 public:
  explicit ProcessWatch(live::Header& header);
  ProcessWatch(const ProcessWatch&) = delete;
  ProcessWatch& operator=(const ProcessWatch&) = delete;
  ~ProcessWatch();

  // For one that did not come through the reception. `number` is 0 if it has not joined. False if
  // it cannot be watched.
  bool watch(const Process& process, uint32_t number);

  // Looks at all once more, and sets aside what has happened for tell().
  void look();
  [[nodiscard]] bool has_news_of(int64_t pid) const;
  // The table must by now have met each process that had joined at the time of look().
  void tell(store::ProcessTable& processes);

 private:
  struct Watched {
    Process process;             // its end is when it was last seen
    File handle;                 // a pidfd
    uint32_t number = 0;         // while it runs a program that has joined
    uint32_t latest_number = 0;  // of the last such program
    Nanos joined = 0;
    File mappings;  // of that program; it reads as empty once that is gone
    Nanos next_look = 0;
    bool has_ended = false;
  };
  struct Exec {
    uint32_t number;
    Nanos last_seen;
    Process next;
  };
  struct End {
    Process process;
    std::optional<int> wait_status;
    Nanos time;
  };

  void run();
  Watched* find_or_add(int64_t pid);
  void follow_program(Watched& watched, uint32_t number, bool is_waiting);
  void look_at(Watched& watched);
  void note_exec(Watched& watched);

  live::Header& header_;
  std::mutex mutex_;  // guards the next three
  std::map<int64_t, Watched> by_pid_;
  std::vector<Exec> fresh_execs_;
  std::vector<End> fresh_ends_;
  std::vector<Exec> execs_;
  std::vector<End> ends_;
  std::atomic<bool> is_over_ = false;
  std::thread thread_;
};

}  // namespace skein::collector
