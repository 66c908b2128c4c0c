// Keeps the events of some processes.
#pragma once

#include <unordered_set>

#include "timeline/timeline.hpp"

namespace skein::timeline {

class ProcessCut {
 public:
  // Throws an Error if the selection names no process of the trace.
  ProcessCut(const Catalog& catalog, const Selection& selection);

  // For a parcel whose members are all derived.
  void cut(Parcel& parcel) const;

 private:
  [[nodiscard]] bool has_thread(Key thread) const {
    return kept_.contains(catalog_.threads.at(thread).process);
  }
  [[nodiscard]] bool keeps(const auto& event) const;

  const Catalog& catalog_;
  std::unordered_set<Key> kept_;
};

}  // namespace skein::timeline
