// Pairs one thread's begins and ends into zones, from batch to batch.
#pragma once

#include <span>
#include <vector>

#include "model/open_zones.hpp"
#include "store/live/batch_builder.hpp"

namespace skein::store {

// Instrumentation that does not balance gives findings, and zones that still nest.
class ZoneStack {
 public:
  // Beyond this a program is taken to have forgotten its ends, lest memory grow with them.
  static constexpr size_t max_depth = 16384;

  // Starts the thread's run in the builder's batch, with the zones that are still open.
  void open_run(BatchBuilder& builder, Key thread);
  // Ends the run at `time`, and remembers the zones that go on.
  void close_run(Nanos time);
  // Takes the open zones from a run that was stored.
  void remember(const Batch& batch, std::span<const Zone> run) { kept_.take_from(batch, run); }

  // These need an open run, and times that never decrease.

  void begin(EventId id, uint32_t site, Nanos time) {
    if (open_.size() == max_depth) [[unlikely]]
      give_up_innermost(time);
    const auto depth = static_cast<uint32_t>(open_.size());
    open_.push_back(static_cast<uint32_t>(zones_->size()));
    zones_->push_back({.id = id, .start = time, .site = site, .depth = depth});
  }

  void end(EventId id, Nanos time) {
    if (open_.empty() || (*zones_)[open_.back()].id != id) [[unlikely]] {
      if (!unwind_to(id, time)) return;
    }
    pop(time);
  }

  // The batch must own the arguments.
  void add_args(EventId id, Args args);

  // The thread is gone.
  void abandon_all(Nanos time);

 private:
  Zone& pop(Nanos time) {
    Zone& zone = (*zones_)[open_.back()];
    zone.duration = time - zone.start;
    open_.pop_back();
    return zone;
  }

  [[nodiscard]] Zone* find_open(EventId id) const;
  bool unwind_to(EventId id, Nanos time);
  void give_up_innermost(Nanos time);

  BatchBuilder* builder_ = nullptr;
  std::vector<Zone>* zones_ = nullptr;  // the builder's
  size_t run_start_ = 0;
  std::vector<uint32_t> open_;  // indices into the zones, outermost first
  OpenZones kept_;              // between runs
};

}  // namespace skein::store
