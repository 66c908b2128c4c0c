// What the viewer's part of an index holds. Only the build that wrote it reads it, so any of this
// may change. Times count from the start of the trace.
//
// A lane is one row of the timeline. Its items lie in pages, under a tree of summaries, so a
// picture reads only as deep as its pixels can tell apart. Pages, nodes and records are written as
// they fill up, and the arrows and the Contents come last. The file of a live trace refers to
// pages, records and arrows of its settled parts; see live/follower.hpp.
#pragma once

#include <limits>

#include "model/event_kind.hpp"
#include "model/events.hpp"

namespace skein::view {

constexpr size_t page_items = 128;
constexpr size_t node_children = 32;

// Of a record: four bytes of size, and then its bytes. Zero is none.
using Offset = uint64_t;

// The same in each index of a growing trace, and exact in JavaScript.
using LaneId = uint64_t;

// What many items have in common.
struct Label {
  // Of a sample or a wait, the function, file and line are the program's own place in its stack.
  Site site;
  Offset stack = 0;         // of rows of StackFrame, from the innermost
  std::string_view object;  // of a wait
  uint64_t samples = 0;     // how many each item counts as
  bool is_estimate = false;

  static auto fields(auto& e) {
    return std::tuple_cat(Site::fields(e.site),
                          std::tie(e.stack, e.object, e.samples, e.is_estimate));
  }
};

struct StackFrame {
  std::string_view function;
  std::string_view file;
  uint32_t line = 0;
  std::string_view module;
  bool is_of_system = false;

  static auto fields(auto& e) {
    return std::tie(e.function, e.file, e.line, e.module, e.is_of_system);
  }
};

struct Item {
  Nanos start = 0;
  Nanos duration = 0;
  Offset label = 0;
  // A zone's time in children, the time at a GPU range's start that others of its name cover too, a
  // sample's time before the trace, a request's latency, the tid of the thread of a frame or a
  // batch, or the bits of a counter.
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
  // Of a GPU operation that a nested zone launched: that zone's track and time.
  uint64_t launch_track = 0;
  Nanos launch_start = 0;
  Nanos launch_duration = 0;
  int64_t awaited_tid = 0;
  Args facts;  // Skein's own; their keys end in their unit
  Args args;
  std::string_view request;  // as --request takes it
  Offset stack = 0;          // of a launch

  static auto fields(auto& e) {
    return std::tie(e.id, e.launch_id, e.launch_track, e.launch_start, e.launch_duration,
                    e.awaited_tid, e.facts, e.args, e.request, e.stack);
  }
};

// Of a page, or of a node, which is an array of these. Stored as it lies in memory.
struct Summary {
  Nanos start = std::numeric_limits<Nanos>::max();
  Nanos end = std::numeric_limits<Nanos>::min();
  uint64_t count = 0;
  uint64_t busy = 0;
  Nanos longest = -1;
  Offset label = 0;  // of the longest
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
    if (item.duration > longest) std::tie(longest, label) = std::tie(item.duration, item.label);
    unfinished |= item.unfinished ? 1 : 0;
  }
  void add_value(double value);
  void add(const Summary& later);
};

// Stored as it lies in memory, so it has no padding.
struct Lane {
  LaneId id = 0;
  uint64_t role = 0;  // an EventKind
  Summary root;
  LaneId below = 0;  // holds the children of its zones, or the phases of its requests
  LaneId above = 0;  // the other way round
  uint64_t track = 0;
  Offset title = 0;  // a Label with the track's name
  Key process = 0;
  int64_t pid = 0;
  int64_t tid = 0;

  [[nodiscard]] EventKind kind() const { return static_cast<EventKind>(role); }
  [[nodiscard]] bool is(EventKind wanted) const { return kind() == wanted; }
};

// What an event is known by.
struct ItemId {
  LaneId lane = 0;
  uint64_t ordinal = 0;

  auto operator<=>(const ItemId&) const = default;
};

// These are sorted by `id`.
struct ArrowRecord {
  enum class Kind : uint64_t { is_at, launches, leads_to, comes_from, is_named };

  // Under which a request is found by one of its names.
  static EventId id_of_name(std::string_view name) {
    return std::hash<std::string_view>()(name) >> 1;
  }

  EventId id = 0;
  Kind kind = Kind::is_at;
  ItemId place;       // its own, or that of what it launches
  EventId other = 0;  // at the far end of a link
};

struct ArrowRun {
  uint64_t offset = 0;
  uint64_t count = 0;
};

// At that time the waiter's wait was for the waker, by the rules that the report follows.
struct Waking {
  int64_t waiter_tid = 0;
  Nanos time = 0;
  int64_t waker_tid = 0;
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
  Offset wakings = 0;   // an array of Waking
  Offset requests = 0;  // the image of the report's RequestFigures, if it was made
  Nanos origin = 0;     // the start of the trace, on its own clock
  uint64_t is_timeless = 0;
  Offset arrows = 0;  // an array of ArrowRun
  uint64_t is_recording = 0;
  uint64_t weights = 0;  // a bit for each FlameWeight that the trace has
};

}  // namespace skein::view
