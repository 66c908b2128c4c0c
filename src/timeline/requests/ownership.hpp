// Finds the batch that each GPU operation was launched in.
#pragma once

#include "model/findings.hpp"
#include "timeline/requests/shares.hpp"
#include "timeline/requests/sorted.hpp"

namespace skein::timeline {

class Ownership {
 public:
  // On one thread. The innermost counts.
  void add_scope(Key thread, Nanos start, Nanos end, EventId zone, EventId batch);
  // An inferred batch takes what any thread launches in its time, unless another could have too.
  void add_window(Nanos start, Nanos end, EventId batch);
  void add(const Work& work);

  // Each once, with its `batch_id`, in no order.
  void drain(Findings& findings, const std::function<void(const Work&)>& receive);

 private:
  struct Claim {
    Key thread;
    Nanos start;
    Nanos end;
    EventId zone;
    EventId batch;
  };

  void match_scopes(const std::function<void(const Work&)>& receive);

  Sorted<Claim> scopes_;
  Sorted<Claim> windows_;
  Sorted<Work> by_thread_;
};

}  // namespace skein::timeline
