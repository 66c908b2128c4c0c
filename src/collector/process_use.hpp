// The counters of each process's CPU and resident memory, measured from outside.
#pragma once

#include <map>

#include "store/live/process_table.hpp"

namespace skein::collector {

class ProcessUse {
 public:
  // A value that has not changed is given again after `repeat`.
  ProcessUse(Nanos repeat, bool finds_descendants)
      : repeat_(repeat), finds_descendants_(finds_descendants) {}

  // Looks are frequent at first, so that a short run has some too.
  [[nodiscard]] Nanos next_look() const { return next_look_; }
  void look(store::ProcessTable& processes, Batch& batch);
  // At a pause, and at the end.
  void stop(Batch& batch);

 private:
  struct Last {
    Key process = 0;
    Nanos time = 0;
    Nanos cpu = 0;
    Nanos repeated = 0;
    int64_t percent = -1;
    int64_t resident = -1;
  };

  void measure(int64_t pid, store::ProcessTable& processes, Batch& batch);
  void find_busy_descendants(int64_t pid, store::ProcessTable& processes);
  static void close(const Last& last, Batch& batch);

  Nanos repeat_;
  bool finds_descendants_;
  std::map<int64_t, Last> by_pid_;
  Nanos first_look_ = 0;
  Nanos next_look_ = 0;
  Nanos next_walk_ = 0;
};

}  // namespace skein::collector
