#include "formats/import/track_events.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "formats/wait_slices.hpp"
#include "model/values.hpp"

namespace skein {
namespace {

using Use = Tracks::Use;

// What a slice is to become once it has been paired.
enum : uint8_t { zone_tag, async_tag, wait_tag };

// Exports put such a member ahead of the event's own arguments.
uint64_t take_first(Args& args, std::string_view key) {
  if (args.empty() || args[0].key != key) return 0;
  const Value value = std::exchange(args, args.subspan(1))[0].value;
  return std::holds_alternative<uint64_t>(value) ? std::get<uint64_t>(value)
                                                 : as_integer(value).value_or(0);
}

bool is_gpu_op(std::string_view category) {
  return category.starts_with("skein.gpu_op.");
}

std::string_view word_for(char phase) {
  switch (phase) {
    case 'P':
      return "samples";
    case 'N':
    case 'O':
    case 'D':
      return "objects and their snapshots";
    case 'v':
    case 'V':
      return "memory dumps";
    case 'c':
      return "clock syncs";
    case '(':
    case ')':
    case '=':
      return "contexts";
    default:
      return {};
  }
}

}  // namespace

FlowTarget TrackEvents::add(const TrackEvent& event) {
  if (event.site.category == wait_category && (event.phase == 'X' || event.phase == 'b'))
    return add_wait(event);
  switch (event.phase) {
    case 'X': {
      const Slice slice = {import_.new_id(), event.row, event.site, event.time,
                           event.duration,   false,     event.args};
      add_slice(slice, false);
      return {slice.id, is_gpu_op(event.site.category)};
    }
    case 'B':
      return begin(event, false);
    case 'b':
    case 'S':
      return begin(event, true);
    case 'E':
      end(event, false);
      break;
    case 'e':
    case 'F':
      end(event, true);
      break;
    case 'i':
    case 'I':
    case 'R':
    case 'n':
    case 'T':
    case 'p':
      return add_instant(event);
    case 's':
      import_.add_flow_point_on(event.row, {event.scope, event.time, FlowRole::start},
                                FlowBinding::enclosing);
      break;
    case 't':
      import_.add_flow_point_on(event.row, {event.scope, event.time, FlowRole::step},
                                FlowBinding::enclosing);
      break;
    case 'f':
      import_.add_flow_point_on(event.row, {event.scope, event.time, FlowRole::end}, event.binding);
      break;
    default:
      if (const std::string_view what = word_for(event.phase); !what.empty()) {
        pass_over(what);
      } else {
        skip("have the unknown phase " + in_quotes({&event.phase, 1}));
      }
  }
  return {};
}

void TrackEvents::add_counter(Key row, std::string_view name, Nanos time, const Value& value) {
  tracks.use(row, Use::lane);
  import_.add(CounterSample{row, name, time, value});
}

void TrackEvents::skip(std::string_view why, uint64_t count) {
  import_.findings.add("skipped_events", count, fmt::format("Events {}, and were left out.", why));
}

void TrackEvents::pass_over(std::string_view what) {
  import_.findings.add(
      "not_read", 1,
      fmt::format("Skein does not read this format's {}; no figure rests on them.", what));
}

void TrackEvents::finish(const TrackSamples::StackFinder& find_stack) {
  pairing_.drain(import_.time_range().end, import_.findings, [&](const Slice& slice, uint64_t tag) {
    tag == wait_tag ? add_wait(slice) : add_slice(slice, tag == async_tag);
  });
  tracks.finish(import_);
  samples.finish(tracks, import_, find_stack);
}

// Until its slice is whole, a wait keeps its stack in the place of an id, of which it needs none.
FlowTarget TrackEvents::add_wait(const TrackEvent& event) {
  const Slice slice = {static_cast<EventId>(event.stack),
                       event.row,
                       event.site,
                       event.time,
                       event.duration,
                       false,
                       event.args};
  if (event.phase == 'X') {
    add_wait(slice);
  } else {
    pairing_.begin(event.scope, slice, wait_tag);
  }
  return {};
}

void TrackEvents::add_wait(const Slice& slice) {
  if (slice.unfinished) return skip("are waits that have no end");
  CpuWait wait = wait_of_slice(slice);
  wait.process = tracks.row(slice.thread).group;
  wait.stack = StackId{slice.id};
  samples.add(wait);
}

FlowTarget TrackEvents::begin(const TrackEvent& event, bool is_async) {
  const EventId id = import_.new_id();
  pairing_.begin(is_async ? event.scope : event.row,
                 {id, event.row, event.site, event.time, 0, false, event.args},
                 is_async ? async_tag : zone_tag);
  return {id, is_gpu_op(event.site.category)};
}

void TrackEvents::end(const TrackEvent& event, bool is_async) {
  pairing_.end(is_async ? event.scope : event.row,
               {0, 0, {event.site.name}, event.time, 0, false, event.args});
}

FlowTarget TrackEvents::add_instant(const TrackEvent& event) {
  const OwnCategory own =
      parse_own_category(event.site.category).value_or(OwnCategory{.own = event.site.category});
  Args args = event.args;
  if (own.what == "counter" && !args.empty()) {
    add_counter(event.row, event.site.name, event.time,
                parse_number<double>(as_text(args[0].value)).value_or(as_double("")));
    return {};
  }
  tracks.use(event.row, Use::thread);
  if (own.what == "memory") {
    Allocation call = {event.row,
                       kind_named<AllocationKind>(own.kind).value_or(AllocationKind::allocate),
                       event.site.name, event.time};
    call.address = take_first(args, "address");
    call.bytes = take_first(args, "bytes");
    call.duration = static_cast<Nanos>(take_first(args, "duration_ns"));
    call.weight = take_first(args, "weight");
    call.args = args;
    import_.add(call);
    return {};
  }
  Mark mark = {
      import_.new_id(), event.row,  kind_named<MarkKind>(own.kind).value_or(MarkKind::mark),
      event.site,       event.time, args};
  mark.site.category = own.own;
  import_.add(mark);
  return {mark.id};
}

void TrackEvents::add_slice(Slice slice, bool is_async) {
  if (!slice.args.empty() && slice.args.back().key == "unfinished" &&
      slice.args.back().value == Value(true)) {
    slice.unfinished = true;
    slice.args = slice.args.first(slice.args.size() - 1);
  }
  if (const std::optional<OwnCategory> own = parse_own_category(slice.site.category)) {
    slice.site.category = own->own;
    if (own->what != "zone") return add_own_slice(slice, *own);
  }
  tracks.use(slice.thread, Use::thread);
  if (is_async) return import_.add_async(slice);
  import_.add_zone(slice, 0);
}

void TrackEvents::add_own_slice(const Slice& slice, const OwnCategory& own) {
  const Key row = slice.thread;
  Args args = slice.args;
  tracks.use(row, own.what.starts_with("gpu_") ? Use::queue : Use::lane);
  if (own.what == "gpu_range") {
    import_.add(
        GpuRange{slice.id, row, kind_named<GpuRangeKind>(own.kind).value_or(GpuRangeKind::label),
                 slice.site.name, slice.start, slice.duration, 0, slice.unfinished, args},
        0);
  } else if (own.what == "gap") {
    import_.add(Gap{row, kind_named<GapKind>(own.kind).value_or(GapKind::missing), slice.start,
                    slice.duration, take_first(args, "events")});
  } else if (own.what == "gpu_op") {
    const uint64_t bytes = take_first(args, "bytes");
    import_.add(GpuOp{slice.id, row, kind_named<GpuOpKind>(own.kind).value_or(GpuOpKind::other),
                      slice.site.name, slice.start, slice.duration, bytes, 0, args},
                0);
    import_.add_flow_target(row, {slice.id, true}, slice.start, slice.duration);
  } else {
    import_.add_async(slice);
    import_.add_flow_target(row, {slice.id}, slice.start, slice.duration);
  }
}

}  // namespace skein
