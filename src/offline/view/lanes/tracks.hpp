// The rows of the timeline: a track for each thread, queue or series, with lanes in it.
#pragma once

#include <map>
#include <unordered_map>

#include "model/catalog.hpp"
#include "render/json.hpp"
#include "view/lanes/lane_writer.hpp"

namespace skein::view {

// In the order in which those of a process are shown.
enum class TrackKind : uint8_t { gaps, frames, requests, batches, queue, thread, async, counter };

struct Track {
  uint64_t id = 0;
  Key process = 0;  // 0 for what concerns all
  TrackKind kind = TrackKind::thread;
  Key thread = 0;  // whose zones it has
  Key queue = 0;
  int64_t tid = 0;
  size_t deepest_stack = 0;  // of its samples, from the first frame that is not the system's
  std::optional<Nanos> last_frame;
  std::optional<Item> last_value;  // of a counter; it is added once its end is known
  std::string name;
  std::string note;
  std::map<EventKind, std::vector<LaneWriter>> lanes;
};

class Tracks {
 public:
  static constexpr size_t max_tracks = 50'000;

  using ById = std::unordered_map<uint64_t, Track>;

  // It goes on with the settled ones.
  Tracks(Appender& out, const Catalog& catalog, ById settled);

  // Each is null if there are too many.
  Track* of_thread(Key thread);
  Track* of_tid(Key process, int64_t tid, std::string_view name);
  Track* of_queue(Key queue);
  Track* named(Key process, TrackKind kind, std::string_view name);

  // Past the limits on lanes, it is the last one that the track has.
  LaneWriter& lane(Track& track, EventKind role, size_t row = 0);
  // The first row in which nothing lasts beyond that time, or else a new one.
  static size_t free_row(Track& track, EventKind role, Nanos start);

  // To be called now and then, with the number of events since.
  void limit_memory(size_t events);

  // Writes the member "groups", with a group for each process.
  std::vector<Lane> finish(render::Json& json);
  // In its place.
  ById settle();

 private:
  // It stays the same as a trace grows, unlike the key of a process that has only just joined.
  [[nodiscard]] uint64_t id_of_process(Key process) const;
  [[nodiscard]] uint64_t id_of(Key process, TrackKind kind, uint64_t owner) const;
  void describe_owner(Track& track) const;
  // describe(track) names a new one.
  Track* find(Key process, TrackKind kind, uint64_t owner, auto&& describe);
  [[nodiscard]] std::vector<std::vector<Track*>> grouped();
  void describe_group(render::Json& json, Key process) const;

  void end_counter(Track& track);
  std::vector<Lane> finish_lanes(Track& track);

  Appender& out_;
  const Catalog& catalog_;
  std::map<std::pair<Key, int64_t>, Key> threads_;  // by process and tid
  std::unordered_map<Key, uint64_t> process_ids_;
  ById tracks_;
  size_t lane_count_ = 0;
  size_t events_since_check_ = 0;
};

}  // namespace skein::view
