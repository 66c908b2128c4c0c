#include "formats/perfetto/reader.hpp"

#include <fmt/core.h>

#include "base/numbers.hpp"
#include "formats/perfetto/event_reader.hpp"
#include "formats/perfetto/fields.hpp"
#include "formats/perfetto/packets.hpp"

#include "formats/trace_notes.hpp"

namespace skein::perfetto {
namespace {

// Packets that tell of the tracing itself, or that the first reading has dealt with.
bool holds_no_events(uint32_t field) {
  constexpr std::array<uint32_t, 16> fields = {2,  packet::chrome_events,
                                               33, 35,
                                               36, packet::process_descriptor,
                                               45, 46,
                                               51, packet::track_descriptor,
                                               67, 69,
                                               72, 78,
                                               89, 124};
  return std::ranges::find(fields, field) != fields.end();
}

struct Packet {
  explicit Packet(std::string_view bytes) {
    for_each_field(bytes, [&](const Field& field) {
      switch (field.number) {
        case packet::timestamp:
          timestamp = field.bits;
          break;
        case packet::clock_id:
          clock = static_cast<uint32_t>(field.bits);
          break;
        case packet::sequence_id:
          sequence = field.bits;
          break;
        case packet::sequence_flags:
          flags |= field.bits;
          break;
        case packet::old_state_cleared:
          flags |= field.bits != 0 ? packet::state_cleared : 0U;
          break;
        case packet::previous_dropped:
          follows_loss = field.bits != 0;
          break;
        case packet::interned_data:
          interned = field.bytes;
          break;
        case packet::defaults:
          defaults = field;
          break;
        default:
          if (field.has_bytes) content = field;
      }
    });
  }

  std::optional<uint64_t> timestamp;
  uint32_t clock = 0;
  uint64_t sequence = 0;
  uint64_t flags = 0;
  bool follows_loss = false;
  std::string_view interned;
  Field defaults;
  Field content;
};

class FileReader {
 public:
  FileReader(const Input& input, Import& import)
      : input_(input), import_(import), events_(import), tracks_(events_.tracks) {}

  void read() {
    constexpr double first_share = 0.15;
    Findings counted_later;
    for_each_packet(
        input_, counted_later, [&](double done) { input_.progress(first_share * done); },
        [&](std::string_view bytes) { survey(Packet(bytes).content); });
    if (const std::optional<Nanos> start_of_1970 = clocks_.to_trace(snapshot::realtime, 0);
        start_of_1970 && is_valid_span(*start_of_1970, 0) && !is_own_)
      import_.catalog.info.unix_offset = -*start_of_1970;

    EventReader reader(import_, events_, tracks_, origin_);
    for_each_packet(
        input_, import_.findings,
        [&](double done) { input_.progress(first_share + (1 - first_share) * done); },
        [&](std::string_view bytes) { read_packet(Packet(bytes), reader); });
    events_.finish();
    reader.finish();
  }

 private:
  void survey(const Field& content) {
    if (content.number == packet::track_descriptor) tracks_.add_track(content.bytes);
    if (content.number == packet::process_descriptor) tracks_.add_process(content.bytes);
    if (content.number == packet::clock_snapshot) clocks_.add_snapshot(content.bytes);
    if (content.number != packet::chrome_events) return;
    for_each_field(content.bytes, [&](const Field& entry) {
      if (entry.number == metadata::old_events)
        events_.skip("are in the form that Chrome wrote before track events");
      if (entry.number == metadata::entries)
        read_note(find_field(entry.bytes, metadata::name).bytes,
                  find_field(entry.bytes, metadata::text).bytes);
    });
  }

  void read_note(std::string_view name, std::string_view text) {
    if (!name.starts_with("skein.")) return;
    is_own_ = true;
    read_trace_note(name.substr(6), text, import_.catalog.info, import_.findings);
    const Nanos number = parse_number<Nanos>(text).value_or(0);
    if (name == "skein.origin_ns" && is_valid_span(number, 0)) origin_ = number;
  }

  void read_packet(const Packet& own, EventReader& reader) {
    SequenceState& sequence = sequences_[own.sequence];
    const Field& content = own.content;
    // The first packet of every sequence says that it follows a loss.
    if (own.follows_loss && std::exchange(sequence.is_valid, false))
      import_.findings.add("dropped_events", 1,
                           "The tracer lost packets at this many places; give it larger buffers.");
    if ((own.flags & packet::state_cleared) != 0) sequence.clear();
    if ((own.flags & packet::needs_state) != 0 && !sequence.is_valid)
      return events_.skip("rely on earlier packets that the file lacks",
                          content.number == packet::track_event ? 1 : 0);
    if (own.defaults.has_bytes) sequence.set_defaults(own.defaults.bytes);
    sequence.add_interned(own.interned);
    if (content.number == packet::clock_snapshot) return sequence.add_snapshot(content.bytes);

    std::optional<Nanos> time;
    if (own.timestamp) time = sequence.time_of(*own.timestamp, own.clock, clocks_);
    if (content.number == packet::track_event) {
      reader.read(content.bytes, time, sequence);
    } else if (content.number == packet::thread_descriptor) {
      sequence.thread_row = tracks_.add_thread(content.bytes);
      sequence.thread_microseconds = find_field(content.bytes, track::reference_time_us).bits;
    } else if (content.number != 0 && !holds_no_events(content.number)) {
      import_.findings.add(
          "skipped_packets", 1,
          fmt::format("Skein reads only track events, and left out {}.",
                      content.number == 1 ? "the kernel's (ftrace)"
                                          : fmt::format("packets with field {}", content.number)));
    }
  }

  const Input& input_;
  Import& import_;
  TrackEvents events_;
  Descriptors tracks_;
  Clocks clocks_;
  std::unordered_map<uint64_t, SequenceState> sequences_;
  bool is_own_ = false;
  Nanos origin_ = 0;
};

}  // namespace

bool recognises(const Input& input) {
  return looks_like_packets(input.head);
}

std::unique_ptr<Source> open_source(const Input& input) {
  auto import = std::make_unique<Import>();
  FileReader(input, *import).read();
  return import;
}

}  // namespace skein::perfetto
