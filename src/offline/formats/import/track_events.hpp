// What Chrome's JSON and Perfetto's track events have in common: the phases of events on rows, and
// the categories by which Skein's own exports tell their kinds.
#pragma once

#include "formats/import/pairing.hpp"
#include "formats/import/track_samples.hpp"
#include "formats/import/tracks.hpp"
#include "formats/own_category.hpp"

namespace skein {

struct TrackEvent {
  char phase = 0;  // as in Chrome's format
  Key row = 0;
  Site site;
  Nanos time = 0;
  Nanos duration = 0;
  uint64_t scope = 0;  // of an async or flow event: what its partners share
  FlowBinding binding = FlowBinding::enclosing;  // of the end of a flow
  Args args;
  StackId stack{};  // of a wait
};

class TrackEvents {
 public:
  explicit TrackEvents(Import& import) : import_(import) {}

  Tracks tracks;
  TrackSamples samples;

  // Returns what the event becomes, if a flow can touch that. Counters are left to the caller.
  FlowTarget add(const TrackEvent& event);
  void add_counter(Key row, std::string_view name, Nanos time, const Value& value);
  void skip(std::string_view why, uint64_t count = 1);
  // For one of a kind, such as "samples", that is whole and has no place in the trace.
  void pass_over(std::string_view what);

  void finish(const TrackSamples::StackFinder& find_stack = {});

 private:
  FlowTarget begin(const TrackEvent& event, bool is_async);
  void end(const TrackEvent& event, bool is_async);
  FlowTarget add_instant(const TrackEvent& event);
  void add_slice(Slice slice, bool is_async);
  FlowTarget add_wait(const TrackEvent& event);
  void add_wait(const Slice& slice);
  void add_own_slice(const Slice& slice, const OwnCategory& own);

  Import& import_;
  Pairing pairing_;
};

}  // namespace skein
