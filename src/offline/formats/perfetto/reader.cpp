#include "formats/perfetto/reader.hpp"

#include <fmt/core.h>

#include "base/numbers.hpp"
#include "formats/perfetto/atrace.hpp"
#include "formats/perfetto/event_reader.hpp"
#include "formats/perfetto/fields.hpp"
#include "formats/perfetto/packets.hpp"

#include "formats/trace_notes.hpp"

namespace skein::perfetto {
namespace {

// Packets that tell of the tracing itself, or that the first reading has dealt with.
bool holds_no_events(uint32_t field) {
  constexpr auto fields = std::to_array<uint32_t>(
      {packet::process_tree, packet::chrome_events, 33, 35, 36, packet::process_descriptor, 45, 46,
       51, packet::track_descriptor, 67, 69, 72, 78, 89, packet::remote_clock_sync, 124});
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
        case packet::machine_id:
          machine = static_cast<uint32_t>(field.bits);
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
  uint32_t machine = 0;
  uint64_t sequence = 0;
  uint64_t flags = 0;
  bool follows_loss = false;
  std::string_view interned;
  Field defaults;
  Field content;
};

// A trace may be of several, each with its own numbers and clocks.
struct Machine {
  Machine(Import& import, TrackEvents& events, Key host)
      : tracks(events.tracks, host), atrace(import, events, tracks) {}

  Descriptors tracks;
  Clocks clocks;
  Atrace atrace;
  // These are for the second reading.
  std::unordered_map<uint64_t, SequenceState> sequences;
  Nanos origin = 0;
  std::optional<EventReader> reader;
};

class FileReader {
 public:
  FileReader(const Input& input, Import& import)
      : input_(input), import_(import), events_(import) {}

  void read() {
    constexpr double first_share = 0.15;
    Findings counted_later;
    for_each_packet(
        input_, counted_later, [&](double done) { input_.progress(first_share * done); },
        [&](std::string_view bytes) { survey(Packet(bytes)); });
    // A file may have been cut out of a larger one, and lack the machine that recorded.
    const Clocks& clocks = (machines_.empty() ? machine(0) : machines_.begin()->second).clocks;
    if (const std::optional<Nanos> start_of_1970 = clocks.to_trace(snapshot::realtime, 0);
        start_of_1970 && is_valid_span(*start_of_1970, 0) && !is_own_)
      import_.catalog.info.unix_offset = -*start_of_1970;
    for (auto& [id, each] : machines_) {
      const std::optional<Nanos> shift = &each.clocks == &clocks ? 0 : each.clocks.shift_to(clocks);
      import_.findings.add("unaligned", shift ? 0 : 1,
                           "Nothing relates the clocks of some machines to that of the one that "
                           "recorded, so their times cannot be compared.");
      each.origin = shift.value_or(0) != 0 ? *shift : origin_;
      each.reader.emplace(import_, events_, each.tracks, each.origin);
    }

    for_each_packet(
        input_, import_.findings,
        [&](double done) { input_.progress(first_share + (1 - first_share) * done); },
        [&](std::string_view bytes) { read_packet(Packet(bytes)); });
    events_.finish();
    for (auto& [id, each] : machines_) each.reader->finish();
  }

 private:
  Machine& machine(uint32_t id) {
    const Key host = id == 0 ? 0 : mix(packet::machine_id, id);
    const auto [place, is_new] = machines_.try_emplace(id, import_, events_, host);
    if (is_new && id != 0) {
      import_.catalog.definitions.state(
          {host, DefinitionKind::host, 0, 0, fmt::format("machine {}", id)});
    }
    return place->second;
  }

  void survey(const Packet& packet) {
    const Field& content = packet.content;
    Machine& own = machine(packet.machine);
    if (content.number == packet::track_descriptor) own.tracks.add_track(content.bytes);
    if (content.number == packet::process_descriptor) own.tracks.add_process(content.bytes);
    if (content.number == packet::clock_snapshot) own.clocks.add_snapshot(content.bytes);
    if (content.number == packet::remote_clock_sync) own.clocks.add_exchanges(content.bytes);
    if (content.number == packet::ftrace_events) own.atrace.survey_bundle(content.bytes);
    if (content.number == packet::process_tree) own.atrace.survey_processes(content.bytes);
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

  void read_packet(const Packet& own) {
    const auto known = machines_.find(own.machine);
    if (known == machines_.end()) return;  // the file has grown since the first reading
    Machine& machine = known->second;
    SequenceState& sequence = machine.sequences[own.sequence];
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
    if (own.timestamp) time = sequence.time_of(*own.timestamp, own.clock, machine.clocks);
    if (content.number == packet::track_event) {
      machine.reader->read(content.bytes, time, sequence);
    } else if (content.number == packet::perf_sample && sequence.has_own_samples) {
      machine.reader->read_sample(content.bytes, time, sequence);
    } else if (content.number == packet::ftrace_events) {
      import_.findings.add(
          "skipped_packets",
          machine.atrace.read(content.bytes, machine.clocks, machine.origin) ? 0 : 1,
          "Of the kernel's events (ftrace), Skein reads only atrace markers, and left out others.");
    } else if (content.number == packet::thread_descriptor) {
      sequence.thread_row = machine.tracks.add_thread(content.bytes);
      sequence.thread_microseconds = find_field(content.bytes, track::reference_time_us).bits;
    } else if (content.number != 0 && !holds_no_events(content.number)) {
      import_.findings.add(
          "skipped_packets", 1,
          fmt::format(
              "Skein reads track events and atrace markers, and left out packets with field {}.",
              content.number));
    }
  }

  const Input& input_;
  Import& import_;
  TrackEvents events_;
  std::map<uint32_t, Machine> machines_;
  bool is_own_ = false;
  Nanos origin_ = 0;
};

}  // namespace

bool recognises(const Input& input) {
  return looks_like_packets(input.head);
}

std::unique_ptr<Feed> open_feed(const Input& input) {
  auto import = std::make_unique<Import>();
  FileReader(input, *import).read();
  return import;
}

}  // namespace skein::perfetto
