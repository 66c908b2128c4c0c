// The traces that a viewer shows. Every function may be called from any thread.
#pragma once

#include <chrono>
#include <mutex>

#include "index/index.hpp"
#include "view/lanes/lane_file.hpp"

namespace skein::view {

// As the traces were at one moment.
struct Snapshot {
  Snapshot(index::Subject subject, uint64_t its_generation, index::ShowProgress progress);

  index::Index index;
  const LaneFile file;
  const uint64_t generation;
};

class Session {
 public:
  // Throws an Error.
  explicit Session(index::Subject subject, const index::ShowProgress& progress = {});

  [[nodiscard]] std::shared_ptr<Snapshot> snapshot() const;
  // Takes a new one of a trace that is being recorded, unless the last is recent.
  void follow();

 private:
  using Clock = std::chrono::steady_clock;

  void take(uint64_t generation, const index::ShowProgress& progress);

  index::Subject subject_;
  mutable std::mutex mutex_;
  std::shared_ptr<Snapshot> snapshot_;
  std::mutex following_;
  Clock::time_point due_;
};

}  // namespace skein::view
