// What the viewer's part of an index holds. Only the build that wrote it reads it, so any of this
// may change. Times count from the start of the trace.
//
// A lane is one row of the timeline. Its items lie in pages, under a tree of summaries, so a
// picture reads only as deep as its pixels can tell apart. Pages, nodes and records are written as
// they fill up, and the arrows and the Contents come last. The tree of a live trace has those
// of its settled stretches as its first branches.
#pragma once

#include <limits>

#include "model/events.hpp"

namespace skein::view {

constexpr size_t page_items = 128;
constexpr size_t node_children = 32;

// Of a record: four bytes of size, and then its bytes. Zero is none.
using Offset = uint64_t;

// The same in each index of a growing trace, and exact in JavaScript.
using LaneId = uint64_t;

// In the order in which the lanes of a track are shown.
enum class Role : uint8_t {
  gaps,
  frames,
  samples,
  waits,
  marks,
  zones,
  async,
  ranges,
  operations,
  requests,
  phases,
  batches,
  counter,
};

std::string_view name_of(Role role);

struct Item {
  Nanos start = 0;
  Nanos duration = 0;
  Offset site = 0;
  // A zone's time in children, the time at a GPU range's start that others of its name cover too, a
  // request's latency, or the bits of a counter.
  uint64_t extra = 0;
  Offset details = 0;
  bool unfinished = false;
  bool is_recursive = false;  // a zone inside another of its name

  [[nodiscard]] Nanos end() const { return start + duration; }
};

// What only a selected event shows.
struct Details {
  EventId id = 0;  // if arrows may end at it
  EventId launch_id = 0;
  Args facts;  // Skein's own; their keys end in their unit
  Args args;
  std::string_view request;  // as --request takes it
  std::string_view stack;    // a line for each frame

  static auto fields(auto& e) {
    return std::tie(e.id, e.launch_id, e.facts, e.args, e.request, e.stack);
  }
};

// Of a page, or of a node, which is an array of these. Stored as it lies in memory.
struct Summary {
  Nanos start = std::numeric_limits<Nanos>::max();
  Nanos end = std::numeric_limits<Nanos>::min();
  uint64_t count = 0;
  uint64_t busy = 0;
  Nanos longest = -1;
  Offset site = 0;  // of the longest
  // Of a counter.
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  double last = 0;

  uint64_t offset = 0;
  uint32_t size = 0;
  uint16_t height = 0;  // 0 for a page
  uint16_t unfinished = 0;

  void add(const Item& item) {
    start = std::min(start, item.start);
    end = std::max(end, item.end());
    ++count;
    busy += item.duration;
    if (item.duration > longest) std::tie(longest, site) = std::tie(item.duration, item.site);
    unfinished |= item.unfinished ? 1 : 0;
  }
  void add_value(double value);
  void add(const Summary& later);
};

struct Lane {
  LaneId id = 0;
  LaneId below = 0;  // holds the children of its zones
  uint64_t role = 0;
  Summary root;
  uint64_t track = 0;

  [[nodiscard]] bool is(Role wanted) const { return role == static_cast<uint64_t>(wanted); }
};

// What an event is known by.
struct ItemId {
  LaneId lane = 0;
  uint64_t ordinal = 0;

  auto operator<=>(const ItemId&) const = default;
};

// These are sorted by `id`.
struct ArrowRecord {
  enum class Kind : uint64_t { is_at, launches, leads_to, comes_from };

  EventId id = 0;
  Kind kind = Kind::is_at;
  ItemId place;       // its own, or that of what it launches
  EventId other = 0;  // at the far end of a link
};

// Of all events with one name.
struct Statistics {
  uint64_t count = 0;
  Nanos total = 0;
  Nanos mean = 0;
  Nanos min = 0;
  Nanos p50 = 0;
  Nanos p99 = 0;
  Nanos max = 0;
};

struct Contents {
  Offset lanes = 0;       // an array of Lane
  Offset trace = 0;       // JSON
  Offset report = 0;      // JSON, if it was made
  Offset statistics = 0;  // for each name, sized texts: a role, the name and its Statistics
  Offset findings = 0;
  uint64_t arrows = 0;  // where they begin
  uint64_t arrow_count = 0;
  uint64_t is_recording = 0;
  uint64_t weights = 0;  // a bit for each FlameWeight that the trace has
};

}  // namespace skein::view
