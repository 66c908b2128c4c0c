// The traces that a viewer shows. Every function may be called from any thread.
#pragma once

#include <chrono>
#include <mutex>

#include "view/chapters/chapters.hpp"
#include "view/live/follower.hpp"
#include "view/memory/ledger.hpp"

namespace skein::view {

// As the traces were at one moment.
class Snapshot {
 public:
  // `previous` is the last of the same traces. Without `lanes` it takes those of its index.
  explicit Snapshot(index::Subject subject, index::ShowProgress progress = {},
                    const Snapshot* previous = nullptr,
                    uint64_t least_chapter = Chapters::usual_least,
                    std::shared_ptr<index::Part> lanes = nullptr);

  // Each is built by the first who asks, and any others wait.
  const Chapters& chapters();
  const Ledger& ledger();

  index::Index index;
  const LaneFile file;
  const uint64_t generation;

 private:
  uint64_t least_chapter_;
  std::shared_ptr<Census> census_;
  std::mutex summing_;
  std::optional<Chapters> chapters_;
  std::mutex balancing_;
  std::optional<Ledger> ledger_;
};

class Session {
 public:
  struct Options {
    std::optional<index::Subject> base;  // an earlier run to compare with
    index::ShowProgress progress;
    uint64_t least_chapter = Chapters::usual_least;
  };

  // Throws an Error.
  Session(index::Subject subject, const Options& options);

  // Null if there is none.
  [[nodiscard]] Snapshot* base() const { return base_.get(); }
  [[nodiscard]] std::shared_ptr<Snapshot> snapshot() const;
  // Takes a new one of a trace that is being recorded, unless the last is recent.
  void follow();

 private:
  using Clock = std::chrono::steady_clock;

  // Null unless the subject is the whole of one trace that is being recorded.
  std::shared_ptr<index::Part> live_lanes(const index::ShowProgress& progress);
  void take(const Snapshot* previous, const index::ShowProgress& progress);

  index::Subject subject_;
  uint64_t least_chapter_;
  std::unique_ptr<Snapshot> base_;
  mutable std::mutex mutex_;
  std::shared_ptr<Snapshot> snapshot_;
  std::mutex following_;
  Clock::time_point due_;
  std::optional<Follower> follower_;
};

}  // namespace skein::view
