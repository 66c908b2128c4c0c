// Reads single track events.
#pragma once

#include "formats/import/track_events.hpp"
#include "formats/perfetto/descriptors.hpp"
#include "formats/perfetto/sequence_state.hpp"

namespace skein::perfetto {

class EventReader {
 public:
  // `origin` is added to all times.
  EventReader(Import& import, TrackEvents& events, Descriptors& tracks, Nanos origin)
      : import_(import), events_(events), tracks_(tracks), origin_(origin) {}

  // `time` is the packet's, if it has one.
  void read(std::string_view message, std::optional<Nanos> time, SequenceState& sequence);

  // The same for a PerfSample that Skein has written.
  void read_sample(std::string_view message, std::optional<Nanos> time, SequenceState& sequence);

  // Counts what it has left out.
  void finish();

 private:
  // Texts point into the packet, or into the sequence's state.
  struct Fields {
    uint64_t type = 0;
    std::optional<uint64_t> track;
    std::optional<Nanos> own_time;
    std::string_view legacy;
    Site site;
    Value counter;
    std::vector<uint64_t> categories;
    std::vector<uint64_t> flows;
    std::vector<uint64_t> ending_flows;
    std::vector<uint64_t> counter_tracks;
    std::vector<uint64_t> counters;
    std::vector<uint64_t> double_counter_tracks;
    std::vector<uint64_t> double_counters;
  };

  void read_field(const Field& field, Fields& fields, SequenceState& sequence);
  void add_category(std::string_view category);
  void add_counter(uint64_t track, Nanos time, Value value, SequenceState& sequence);
  void add_extra_counters(const Fields& fields, Nanos time, SequenceState& sequence);
  void add_legacy(std::string_view legacy, TrackEvent event, const SequenceState& sequence,
                  const Fields& fields);
  void add(const TrackEvent& event, const Fields& fields, FlowTarget& target);

  Import& import_;
  TrackEvents& events_;
  Descriptors& tracks_;
  Nanos origin_;
  uint64_t environment_dumps_ = 0;
  uint64_t typed_arguments_ = 0;

  // For the current event.
  std::string category_;
  std::vector<Arg> args_;
  Arena arena_;
};

}  // namespace skein::perfetto
