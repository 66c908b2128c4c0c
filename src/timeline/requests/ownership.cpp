#include "timeline/requests/ownership.hpp"

#include <algorithm>

namespace skein::timeline {

void Ownership::add_scope(Key thread, Nanos start, Nanos end, EventId zone, EventId batch) {
  scopes_.add(thread, start, {thread, start, end, zone, batch});
}

void Ownership::add_window(Nanos start, Nanos end, EventId batch) {
  windows_.add(0, start, {0, start, end, 0, batch});
}

void Ownership::add(const Work& work) {
  by_thread_.add(work.launch_thread, work.launch_start, work);
}

// Ids break the ties of a clock that is too coarse: they grow in the order in which zones begin.
void Ownership::match_scopes(const std::function<void(const Work&)>& receive) {
  std::vector<Claim> open;
  by_thread_.take_all([&](Work work) {
    const SortKey place = {static_cast<int64_t>(work.launch_thread), work.launch_start};
    const auto is_over = [&](const Claim& scope) {
      return scope.thread != work.launch_thread ||
             (scope.end <= work.launch_start && scope.start < work.launch_start);
    };
    scopes_.take_while(
        [&](const Claim& scope) {
          return !(place < SortKey{static_cast<int64_t>(scope.thread), scope.start});
        },
        [&](const Claim& scope) {
          if (!is_over(scope)) open.push_back(scope);
        });
    std::erase_if(open, is_over);
    EventId innermost = 0;
    for (const Claim& scope : open) {
      if (scope.zone < innermost || scope.zone > work.launch_id) continue;
      innermost = scope.zone;
      work.batch_id = scope.batch;
    }
    receive(work);
  });
}

void Ownership::drain(Findings& findings, const std::function<void(const Work&)>& receive) {
  Sorted<Work> by_time;
  const bool has_windows = !windows_.empty();
  match_scopes([&](const Work& work) {
    const bool is_settled = work.batch_id != 0 || work.launch_thread == 0 || !has_windows;
    is_settled ? receive(work) : by_time.add(0, work.launch_start, work);
  });

  std::vector<Claim> open;
  uint64_t ambiguous = 0;
  by_time.take_all([&](Work work) {
    const auto is_over = [&](const Claim& window) { return window.end <= work.launch_start; };
    windows_.take_while([&](const Claim& window) { return window.start <= work.launch_start; },
                        [&](const Claim& window) {
                          if (!is_over(window)) open.push_back(window);
                        });
    std::erase_if(open, is_over);
    if (open.size() == 1) work.batch_id = open[0].batch;
    if (open.size() > 1) ++ambiguous;
    receive(work);
  });
  findings.derive("ambiguous_batch", ambiguous,
                  "GPU operations were launched while several inferred batches were computing, and "
                  "are left unattributed.");
}

}  // namespace skein::timeline
