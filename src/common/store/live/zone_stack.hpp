// Pairs a thread's begins and ends, and writes them as the steps of its run.
#pragma once

#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/open_zones.hpp"
#include "store/live/parcel_builder.hpp"
#include "store/live/tick_map.hpp"

namespace skein::store {

// Serves one thread at a time. Instrumentation that does not balance gives findings, and zones that
// still nest.
class ZoneStack {
 public:
  // Beyond this a program is taken to have forgotten its ends, lest memory grow with them.
  static constexpr size_t max_depth = 16384;

  explicit ZoneStack(ParcelBuilder& builder) : builder_(builder) {}

  // Starts a run with the zones that the thread has open, and ends it with those that go on.
  void open_run(Key thread, const OpenZones& open);
  void close_run(Nanos time, OpenZones& open);

  // These need an open run, and times that never decrease.
  void begin(EventId id, uint32_t site, Nanos time);
  void end(EventId id, Nanos time);
  // The parcel must own the arguments.
  void add_args(EventId id, Args args);
  void rename(EventId id, std::string_view name);
  [[nodiscard]] bool is_inside_zone() const { return depth_ > 0; }
  // The thread is gone.
  void abandon_all(Nanos time);

  // With no run open, before the parcel is stored. A zone's step is written at its begin, so the
  // steps of a parcel in which any was renamed are written anew.
  void apply_names();

  // begin() and end() for one-word records in bulk, up to the first that needs a second look.
  // Returns how many it took, and moves the checkpoint's id and time along.
  size_t take_plain(std::span<const uint64_t> words, TickMap::Line clock, Checkpoint& at);

 private:
  struct Open {
    EventId tagged_id;  // with `has_args`, so that such a zone's end does not pass for plain
    Nanos start;
    uint32_t site;
    uint32_t args;
  };
  static constexpr EventId has_args = EventId{1} << 63;
  // In place of `args`, within take_plain(): `start` is the record, and `site` is not set.
  static constexpr uint32_t only_record = UINT32_MAX;

  enum class How { ended, continues, unfinished };

  void join_args(size_t depth);
  void push(const Zone& zone);
  void pop(Nanos time, How how);
  [[nodiscard]] Zone zone_at(size_t depth, Nanos time, How how) const;
  // 0 if it is not open.
  [[nodiscard]] size_t depth_of(EventId id) const;

  ParcelBuilder& builder_;
  // From index 1, above one that no end matches, and with a spare on top.
  std::vector<Open> open_ = std::vector<Open>(max_depth + 2, {has_args});
  size_t depth_ = 0;
  // By depth. Joining them to a zone's earlier ones at each call would take quadratic time.
  std::map<size_t, std::vector<Arg>> added_args_;
  std::unordered_map<EventId, uint32_t> new_sites_;  // of the parcel's renamed zones
  size_t run_start_ = 0;                             // in steps
  size_t restated_ = 0;
};

}  // namespace skein::store
