#include "view/lanes/tracks.hpp"

#include <fmt/core.h>

#include <set>

#include "formats/intake.hpp"
#include "model/vocabulary.hpp"

namespace skein::view {
namespace {

constexpr uint64_t exact_in_javascript(uint64_t hash) {
  return hash >> 12 | 1;
}

void describe_thread(Track& track, std::string_view name, int64_t tid) {
  track.name = name.empty() ? "thread" : name;
  track.tid = tid;
  track.note = tid == 0 ? "" : std::to_string(tid);
}

void describe_track(render::Json& json, const Track& track, std::vector<Lane> lanes) {
  constexpr std::array kinds = {"gaps",  "frames", "requests", "batches",
                                "queue", "thread", "async",    "counter"};
  const bool name_says_it = track.name.find(track.note) != std::string::npos;
  json.field("id", track.id)
      .field("kind", kinds.at(static_cast<size_t>(track.kind)))
      .field("name", track.name)
      .field("note", name_says_it ? "" : track.note);
  std::erase_if(lanes, [](const Lane& lane) { return lane.root.count == 0; });
  json.rows("lanes", lanes, [&](const Lane& lane) {
    json.field("id", lane.id).field("role", name_of(lane.kind())).field("count", lane.root.count);
    if (lane.is(EventKind::samples) || lane.is(EventKind::waits))
      json.field("start", lane.root.start).field("end", lane.root.end);
    if (lane.is(EventKind::samples)) json.field("depth", track.deepest_stack);
    if (lane.is(EventKind::counter)) json.field("low", lane.root.low).field("high", lane.root.high);
  });
}

}  // namespace

Tracks::Tracks(Appender& out, const Catalog& catalog, ById settled)
    : out_(out), catalog_(catalog), tracks_(std::move(settled)) {
  for (auto& [id, track] : tracks_) {
    describe_owner(track);
    for (auto& [role, rows] : track.lanes) {
      lane_count_ += rows.size();
      for (LaneWriter& row : rows) row.write_to(out);
    }
  }
  for (const Thread& thread : catalog.threads) threads_[{thread.process, thread.tid}] = thread.key;
  std::set<std::pair<Nanos, Key>> by_start;
  for (const Process& process : catalog.processes) by_start.emplace(process.start, process.key);
  std::map<int64_t, uint64_t> images;  // by pid
  for (const auto& [start, key] : by_start) {
    const int64_t pid = catalog.processes.at(key).pid;
    process_ids_[key] = mix(mix(1, pid), images[pid]++);
  }
}

uint64_t Tracks::id_of_process(Key process) const {
  const auto known = process_ids_.find(process);
  return known == process_ids_.end() ? process : known->second;
}

uint64_t Tracks::id_of(Key process, TrackKind kind, uint64_t owner) const {
  return exact_in_javascript(mix(mix(id_of_process(process), static_cast<uint64_t>(kind)), owner));
}

void Tracks::describe_owner(Track& track) const {
  if (const Thread* thread = catalog_.threads.find(track.thread))
    describe_thread(track, thread->name, thread->tid);
  if (const Queue* queue = catalog_.queues.find(track.queue)) {
    track.name = queue->name;
    track.note = catalog_.devices.at(queue->device).name;
  }
}

Track* Tracks::find(Key process, TrackKind kind, uint64_t owner, auto&& describe) {
  const uint64_t id = id_of(process, kind, owner);
  if (const auto known = tracks_.find(id); known != tracks_.end()) return &known->second;
  if (tracks_.size() >= max_tracks) return nullptr;
  Track& track = tracks_[id] = {id, process, kind};
  describe(track);
  return &track;
}

Track* Tracks::of_thread(Key thread) {
  const Thread& row = catalog_.threads.at(thread);
  const auto describe = [&](Track& track) {
    track.thread = thread;
    describe_owner(track);
  };
  // A settled track may have its samples from before its first zone.
  if (const auto known = tracks_.find(id_of(row.process, TrackKind::thread, mix(1, row.tid)));
      known != tracks_.end()) {
    if (known->second.thread == 0) describe(known->second);
    if (known->second.thread == thread) return &known->second;
  }
  return find(row.process, TrackKind::thread, thread, describe);
}

Track* Tracks::of_tid(Key process, int64_t tid, std::string_view name) {
  if (const auto known = threads_.find({process, tid}); known != threads_.end())
    return of_thread(known->second);
  Track* track = find(process, TrackKind::thread, mix(1, tid),
                      [&](Track& fresh) { describe_thread(fresh, name, tid); });
  // A thread begins with the name of the one that made it.
  if (track != nullptr && !name.empty() && track->name != name) track->name = name;
  return track;
}

Track* Tracks::of_queue(Key queue) {
  const Queue& row = catalog_.queues.at(queue);
  return find(row.process, TrackKind::queue, queue, [&](Track& track) {
    track.queue = queue;
    describe_owner(track);
  });
}

Track* Tracks::named(Key process, TrackKind kind, std::string_view name) {
  constexpr size_t longest_name = 500;
  return find(process, kind, mix(1, name),
              [&](Track& track) { track.name = name.substr(0, longest_name); });
}

LaneWriter& Tracks::lane(Track& track, EventKind role, size_t row) {
  constexpr size_t max_rows = 256;
  constexpr size_t max_lanes = 200'000;
  std::vector<LaneWriter>& rows = track.lanes[role];
  while (rows.empty() ||
         (rows.size() <= row && rows.size() < max_rows && lane_count_ < max_lanes)) {
    const uint64_t id = mix(mix(track.id, static_cast<uint64_t>(role)), rows.size());
    rows.emplace_back(out_, exact_in_javascript(id), role);
    ++lane_count_;
  }
  return rows[std::min(row, rows.size() - 1)];
}

size_t Tracks::free_row(Track& track, EventKind role, Nanos start) {
  const std::vector<LaneWriter>& rows = track.lanes[role];
  return std::ranges::find_if(rows, [&](const LaneWriter& row) { return row.reached() <= start; }) -
         rows.begin();
}

void Tracks::limit_memory(size_t events) {
  constexpr size_t budget = size_t{96} << 20;
  if (lane_count_ * page_items * sizeof(Item) < budget) return;
  // A check visits every lane, so it must get rarer as they get more.
  events_since_check_ += events;
  if (events_since_check_ < lane_count_ / 8) return;
  events_since_check_ = 0;
  const auto for_each_lane = [&](auto&& visit) {
    for (auto& [id, track] : tracks_) {
      for (auto& [role, rows] : track.lanes) std::ranges::for_each(rows, visit);
    }
  };
  size_t held = 0;
  for_each_lane([&](const LaneWriter& lane) { held += lane.bytes_held(); });
  if (held > budget) for_each_lane([](LaneWriter& lane) { lane.free_memory(); });
}

std::vector<std::vector<Track*>> Tracks::grouped() {
  std::map<std::tuple<bool, int64_t, bool, Nanos, int64_t, Key>, std::vector<Track*>> by_process;
  for (auto& [id, track] : tracks_) {
    if (const Process* process = catalog_.processes.find(track.process)) {
      // PyTorch makes up processes without a pid for rows of its own.
      by_process[{true, rank_of(*process).value_or(-1), process->pid <= 0, process->start,
                  process->pid, process->key}]
          .push_back(&track);
    } else {
      by_process[{}].push_back(&track);
    }
  }
  // Shorter texts first puts numbers in their order.
  const auto order = [](const Track* track) {
    const size_t digits = track->kind == TrackKind::queue ? track->name.size() : 0;
    // The threads that a program has marked up come before those of its libraries.
    const bool lacks_zones = !track->lanes.contains(EventKind::zones);
    return std::tuple(track->kind, lacks_zones, track->note.size(), std::string_view(track->note),
                      digits, std::string_view(track->name), track->id);
  };
  std::vector<std::vector<Track*>> groups;
  for (auto& [key, tracks] : by_process) {
    std::ranges::sort(tracks, {}, order);
    groups.push_back(std::move(tracks));
  }
  return groups;
}

void Tracks::describe_group(render::Json& json, Key process) const {
  json.field("id", exact_in_javascript(mix(2, id_of_process(process))));
  const Process* row = catalog_.processes.find(process);
  if (row == nullptr) return void(json.field("name", "all processes").field("note", ""));
  std::string note = row->pid > 0 ? fmt::format("pid {}", row->pid) : "";
  if (const std::optional<int64_t> rank = rank_of(*row))
    note = fmt::format("rank {}{}{}", *rank, note.empty() ? "" : ", ", note);
  json.field("name", row->name.empty() ? "process" : row->name).field("note", note);
}

Tracks::ById Tracks::settle() {
  for (auto& [id, track] : tracks_) {
    for (auto& [role, rows] : track.lanes) std::ranges::for_each(rows, &LaneWriter::free_memory);
  }
  return std::move(tracks_);
}

void Tracks::end_counter(Track& track) {
  if (!track.last_value) return;
  const Process& process = catalog_.processes.at(track.process);
  const Nanos end =
      process.ending != Ending::none ? std::min(process.end, catalog_.info.end) : catalog_.info.end;
  Item last = *track.last_value;
  last.duration = std::max<Nanos>(end - catalog_.info.start - last.start, 0);
  lane(track, EventKind::counter).add(last);
}

// A request's phases lie right under it.
std::vector<Lane> Tracks::finish_lanes(Track& track) {
  end_counter(track);
  const Process* process = catalog_.processes.find(track.process);
  const Offset title = out_.add(Site{track.name});
  std::vector<std::pair<size_t, Lane>> rows;
  for (auto& [role, writers] : track.lanes) {
    for (size_t row = 0; row < writers.size(); ++row) {
      Lane lane = writers[row].finish();
      lane.track = track.id;
      lane.title = title;
      lane.process = track.process;
      lane.pid = process == nullptr ? 0 : process->pid;
      lane.tid = track.tid;
      rows.emplace_back(track.kind == TrackKind::requests ? row : 0, lane);
    }
  }
  std::ranges::stable_sort(rows, {}, [](const auto& row) { return row.first; });
  std::vector<Lane> lanes;
  lanes.reserve(rows.size());
  for (auto& [row, lane] : rows) {
    const bool is_nested = lane.is(EventKind::zones) || lane.is(EventKind::phases);
    const EventKind outer = lane.is(EventKind::zones) ? EventKind::zones : EventKind::requests;
    if (is_nested && !lanes.empty() && lanes.back().is(outer)) {
      lane.above = lanes.back().id;
      lanes.back().below = lane.id;
    }
    lanes.push_back(lane);
  }
  return lanes;
}

std::vector<Lane> Tracks::finish(render::Json& json) {
  std::vector<Lane> all;
  json.rows("groups", grouped(), [&](const std::vector<Track*>& group) {
    describe_group(json, group[0]->process);
    json.rows("tracks", group, [&](Track* track) {
      const std::vector<Lane> lanes = finish_lanes(*track);
      describe_track(json, *track, lanes);
      all.insert(all.end(), lanes.begin(), lanes.end());
    });
  });
  return all;
}

}  // namespace skein::view
