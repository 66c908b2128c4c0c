// The counters of each process's CPU and resident memory, measured from outside.
#pragma once

#include <algorithm>
#include <map>

#include "store/live/process_table.hpp"

namespace skein::collector {

// Looking at processes is to take no more than this share of one processor.
constexpr Nanos rest_per_work = 200;

// How soon to look again at something of that age: a tenth of it, from 10 to 200 ms.
constexpr Nanos interval_at_age(Nanos age) {
  return std::clamp<Nanos>(age / 10, 10'000'000, 200'000'000);
}

class ProcessUse {
 public:
  // A value that has not changed is given again after `repeat`.
  explicit ProcessUse(Nanos repeat) : repeat_(repeat) {}

  // Looks are frequent at first, so that a short run has some too.
  [[nodiscard]] Nanos next_look() const { return next_look_; }
  void look(store::ProcessTable& processes, Parcel& parcel);
  // Whether a descendant that has not joined has used enough CPU time to be worth a row.
  [[nodiscard]] bool is_newly_busy(int64_t pid) const;
  // At a pause, and at the end.
  void stop(Parcel& parcel);

 private:
  struct Last {
    Key process = 0;
    Nanos time = 0;
    Nanos cpu = 0;
    Nanos repeated = 0;
    int64_t percent = -1;
    int64_t resident = -1;
    int64_t threads = 1;
  };

  void measure(int64_t pid, store::ProcessTable& processes, Parcel& parcel);
  static void close(const Last& last, Parcel& parcel);

  Nanos repeat_;
  std::map<int64_t, Last> by_pid_;
  Nanos first_look_ = 0;
  Nanos next_look_ = 0;
};

}  // namespace skein::collector
