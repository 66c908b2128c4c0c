// What happens on a timeline. Texts are any bytes, and point into the parcel that holds the event.
// Members marked "derived" are filled in by src/offline/timeline/ and never stored.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>

#include "model/entities.hpp"

namespace skein {

// Unique in a trace, below 2^63, and unchanged by a cut. Zero is none.
using EventId = uint64_t;

using Value = std::variant<int64_t, uint64_t, double, bool, std::string_view>;

struct Arg {
  std::string_view key;
  Value value;
  std::string_view type;  // as the program declares it, such as "hipStream_t"; mostly empty
};
using Args = std::span<const Arg>;

// What an event is called, and where in the source it was recorded.
struct Site {
  std::string_view name;
  std::string_view category;
  std::string_view function;
  std::string_view file;
  uint32_t line = 0;

  static auto fields(auto& e) { return std::tie(e.name, e.category, e.function, e.file, e.line); }
};

// A zone nested on a thread. One that outlasts its parcel appears again in each later run of its
// thread, so every run holds the ancestors of its zones. Only the last appearance, the one without
// `continues`, has the final duration, self time and arguments: count that one.
struct Zone {
  EventId id = 0;
  Nanos start = 0;
  Nanos duration = 0;
  Nanos elided = 0;    // spent in children that a cut has removed
  Nanos self = 0;      // derived
  EventId parent = 0;  // derived
  uint32_t site = 0;   // index into Parcel::sites
  uint32_t args = 0;   // see Parcel::args_of()
  uint32_t depth = 0;
  bool began_earlier = false;  // it appeared before
  bool continues = false;      // it will appear again
  bool unfinished = false;     // its end was never recorded; it lasts while its thread was seen
  bool referenced = false;     // derived: a launch or a link refers to it

  [[nodiscard]] Nanos end() const { return start + duration; }
};

// A stretch of Parcel::zones on one thread, in the order that they began: parents before children.
// A thread's runs follow one another in time.
struct ZoneRun {
  Key thread = 0;
  uint32_t count = 0;

  static auto fields(auto& e) { return std::tie(e.thread, e.count); }
};

// A zone that may overlap others. A feed may give it as unfinished and send an AsyncEnd apart.
struct AsyncZone {
  EventId id = 0;
  Key thread = 0;  // where it began
  Site site;
  Nanos start = 0;
  Nanos duration = 0;
  bool unfinished = false;
  Args args;
  bool referenced = false;  // derived

  [[nodiscard]] Nanos end() const { return start + duration; }

  static auto fields(auto& e) {
    return std::tuple_cat(std::tie(e.id, e.thread, e.start, e.duration, e.unfinished, e.args),
                          Site::fields(e.site));
  }
};

struct AsyncEnd {
  EventId id = 0;
  Nanos time = 0;

  static auto fields(auto& e) { return std::tie(e.id, e.time); }
};

enum class MarkKind : uint8_t { mark, message, frame };

struct Mark {
  EventId id = 0;
  Key thread = 0;
  MarkKind kind = MarkKind::mark;
  Site site;  // a message's text is its name
  Nanos time = 0;
  Args args;
  bool referenced = false;  // derived

  static auto fields(auto& e) {
    return std::tuple_cat(std::tie(e.id, e.thread, e.kind, e.time, e.args), Site::fields(e.site));
  }
};

// A counter belongs to the process of the thread that samples it.
struct CounterSample {
  Key thread = 0;
  std::string_view name;
  Nanos time = 0;
  Value value;
  Key process = 0;       // in place of a thread, for one that was measured from outside
  bool of_pool = false;  // derived: the timeline made it from allocations

  static auto fields(auto& e) { return std::tie(e.thread, e.name, e.time, e.value, e.process); }
};

enum class AllocationKind : uint8_t { allocate, free, reallocate, reclaim };

// One call of an allocator.
struct Allocation {
  Key thread = 0;
  AllocationKind kind = AllocationKind::allocate;
  std::string_view pool;  // whose memory it is, such as "GPU 0"
  Nanos start = 0;
  Nanos duration = 0;
  uint64_t address = 0;
  uint64_t bytes = 0;  // a free may not know them
  Args args;
  StackId stack{};
  uint64_t weight = 0;  // the bytes that it stands for in a sampled pool; 0 for just its own
  EventId zone_id = 0;  // the call that made it, if it is reported later than that
  bool may_be_unmatched = false;  // the trace may rightly lack the other calls for its address
  bool has_later_block = false;   // of a free: its thread has allocated since, perhaps unsampled

  [[nodiscard]] Nanos end() const { return start + duration; }

  static auto fields(auto& e) {
    return std::tie(e.thread, e.kind, e.pool, e.start, e.duration, e.address, e.bytes, e.args,
                    e.stack, e.weight, e.zone_id, e.may_be_unmatched, e.has_later_block);
  }
};

enum class AnchorKind : uint8_t { none, zone, async_zone, mark, request, gpu_op };

// Where the event that an id refers to lies. Its kind is `none` if the trace lacks that event.
struct Anchor {
  AnchorKind kind = AnchorKind::none;
  Key thread = 0;
  Nanos start = 0;
  Nanos duration = 0;
};

enum class GpuOpKind : uint8_t { kernel, pass, copy, fill, other };

// Work that keeps a device busy. Operations may overlap, even on one queue.
struct GpuOp {
  EventId id = 0;
  Key queue = 0;
  GpuOpKind kind = GpuOpKind::other;
  std::string_view name;
  Nanos start = 0;
  Nanos duration = 0;
  uint64_t bytes = 0;
  EventId launch_id = 0;
  Args args;
  Anchor launch;           // derived
  Key symbol = 0;          // a Definition, if the feed has one
  Key issuer = 0;          // the thread that sent it, if the feed tells that apart from the launch
  StackId stack{};         // of the launch, or of the capture, if it was taken
  EventId capture_id = 0;  // the call that put it into a graph, which the launch has replayed
  Anchor capture;          // derived
  // Derived: of the operations that links lead from to this one, that which ends last.
  EventId awaited_id = 0;
  Nanos awaited_end = 0;
  // Derived, if the trace has requests.
  EventId batch_id = 0;
  Nanos charged = 0;  // its part of its device's busy time
  // Derived: a link, or an arrow from a request, has an end at it.
  bool referenced = false;

  [[nodiscard]] Nanos end() const { return start + duration; }
  static auto fields(auto& e) {
    return std::tie(e.id, e.queue, e.kind, e.name, e.start, e.duration, e.bytes, e.launch_id,
                    e.args, e.symbol, e.issuer, e.stack, e.capture_id);
  }
};

// In a `fault` kernels wait for pages of memory.
enum class GpuRangeKind : uint8_t { submit, label, zone, fault };

// What contains GPU work; never added to busy time. A feed may give one first as unfinished,
// starting when it was submitted, and again under the same id once its times are known.
struct GpuRange {
  EventId id = 0;
  Key queue = 0;
  GpuRangeKind kind = GpuRangeKind::submit;
  std::string_view name;
  Nanos start = 0;
  Nanos duration = 0;
  EventId launch_id = 0;
  bool unfinished = false;
  Args args;
  bool withdrawn = false;  // its work has come as one operation, and no range with this id remains

  [[nodiscard]] Nanos end() const { return start + duration; }
  static auto fields(auto& e) {
    return std::tie(e.id, e.queue, e.kind, e.name, e.start, e.duration, e.launch_id, e.unfinished,
                    e.args, e.withdrawn);
  }
};

// What the host sends to one queue from `time` on waits for what it had sent to another `lead`
// earlier. The timeline turns this into links between operations.
struct QueueWait {
  Key waiter = 0;  // either queue may be one that has no work, and is never stated
  Key awaited = 0;
  Nanos time = 0;
  Nanos lead = 0;

  static auto fields(auto& e) { return std::tie(e.waiter, e.awaited, e.time, e.lead); }
};

struct Link {
  EventId from_id = 0;
  EventId to_id = 0;
  Anchor from;  // derived
  Anchor to;    // derived

  static auto fields(auto& e) { return std::tie(e.from_id, e.to_id); }
};

// A device's counter read `ticks` at `time`; its operations are placed to within `error`.
struct ClockPoint {
  Key device = 0;
  uint64_t ticks = 0;
  Nanos time = 0;
  Nanos error = 0;

  static auto fields(auto& e) { return std::tie(e.device, e.ticks, e.time, e.error); }
};

enum class GapKind : uint8_t {
  dropped,        // the thread's events found no room
  gpu_dropped,    // the same for GPU operations that it was delivering, which ran at this time
  stalled,        // the thread waited for the collector; nothing was lost
  paused,         // nothing was to be recorded
  missing,        // the file lacks this stretch
  interrupted,    // events of signal handlers that interrupted a record; the time is approximate
  gpu_unwatched,  // the GPU work of the thread's process was not being recorded
};

// A stretch in which the trace does not tell the whole story.
struct Gap {
  Key thread = 0;  // 0: all of them
  GapKind kind = GapKind::dropped;
  Nanos start = 0;
  Nanos duration = 0;
  uint64_t events = 0;  // how many were lost, where that is known

  [[nodiscard]] Nanos end() const { return start + duration; }
  static auto fields(auto& e) { return std::tie(e.thread, e.kind, e.start, e.duration, e.events); }
};

// A counted irregularity. `kind` is a stable snake_case word; `detail` gives cause and remedy.
struct Finding {
  std::string kind;
  uint64_t count = 0;
  std::string detail;
  bool derived = false;  // follows from the events or the file, so each reading finds it anew

  static auto fields(auto& e) { return std::tie(e.kind, e.count, e.detail); }
};

// The words that reports, exports and SQL use.
std::string_view name_of(TraceState state);
std::string_view name_of(Ending ending);
std::string_view name_of(DefinitionKind kind);
std::string_view name_of(MarkKind kind);
std::string_view name_of(GpuOpKind kind);
std::string_view name_of(GpuRangeKind kind);
std::string_view name_of(GapKind kind);
std::string_view name_of(AllocationKind kind);

// The kind that has this word, if one does.
template <class Kind>
std::optional<Kind> kind_named(std::string_view word) {
  for (uint8_t value = 0;; ++value) {
    const std::string_view name = name_of(static_cast<Kind>(value));
    if (name == word) return static_cast<Kind>(value);
    if (name == "other") return std::nullopt;
  }
}

// About 146 years either side of zero, so that no sum or difference of two times overflows.
constexpr Nanos time_limit = Nanos{1} << 62;

constexpr bool is_valid_span(Nanos start, Nanos duration) {
  return start > -time_limit && start < time_limit && duration >= 0 && duration < time_limit &&
         start + duration < time_limit;
}

}  // namespace skein
