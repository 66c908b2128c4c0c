#include "formats/perfetto/sequence_state.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "formats/intake.hpp"
#include "formats/perfetto/fields.hpp"
#include "model/values.hpp"

namespace skein::perfetto {

void SequenceState::clear() {
  auto clocks = std::move(clocks_);
  const auto counters = sample_counters;
  *this = {};
  sample_counters = counters;
  clocks_ = std::move(clocks);
  is_valid = true;
}

void SequenceState::set_defaults(std::string_view defaults) {
  clock = static_cast<uint32_t>(find_field(defaults, packet::clock_id).bits);
  const Field timebase = find_field(find_field(defaults, perf::in_defaults).bytes, perf::timebase);
  has_own_samples = find_field(timebase.bytes, perf::timebase_name).bytes == perf::own_timebase;
  track = 0;
  counter_tracks.clear();
  double_counter_tracks.clear();
  for_each_field(find_field(defaults, packet::track_event).bytes, [&](const Field& field) {
    if (field.number == event::track) track = field.bits;
    if (field.number == event::extra_counter_tracks) field.append_to(counter_tracks);
    if (field.number == event::extra_double_counter_tracks) field.append_to(double_counter_tracks);
  });
}

void SequenceState::add_interned(std::string_view data) {
  for_each_field(data, [&](const Field& entry) {
    const bool is_of_files =
        entry.number >= interned::mapping_paths && entry.number <= interned::mappings;
    if (entry.number > interned::callstacks && !is_of_files && entry.number != interned::strings)
      return;
    interned_[mix(entry.number, find_field(entry.bytes, interned::iid).bits)] = entry.bytes;
  });
}

std::string_view SequenceState::interned(uint32_t table, uint64_t number) const {
  const auto known = interned_.find(mix(table, number));
  return known == interned_.end() ? std::string_view() : known->second;
}

std::string_view SequenceState::text(uint32_t table, uint64_t number) const {
  return find_field(interned(table, number), interned::text).bytes;
}

void SequenceState::add_snapshot(std::string_view snapshot) {
  const std::vector<ClockReading> readings = readings_in(snapshot);
  const auto base = std::ranges::find_if_not(readings, &ClockReading::is_private);
  if (base == readings.end()) return;
  for (const ClockReading& own : readings) {
    if (own.is_private())
      clocks_[own.id] = {own, base->id, base->time * base->unit - own.time * own.unit};
  }
}

std::optional<Nanos> SequenceState::time_of(uint64_t timestamp, uint32_t own_clock,
                                            const Clocks& clocks) {
  const uint32_t id = own_clock != 0 ? own_clock : clock;
  if (id == 0) return static_cast<Nanos>(timestamp);
  const auto known = clocks_.find(id);
  if (known == clocks_.end()) return clocks.to_trace(id, timestamp);
  auto& [last, base, offset] = known->second;
  last.time = last.is_incremental ? last.time + timestamp : timestamp;
  return clocks.to_trace(base, last.time * last.unit + offset);
}

Arg SequenceState::argument(std::string_view annotation, Arena& arena) const {
  return {name_of(annotation), value_of(annotation, arena, 0)};
}

std::string_view SequenceState::name_of(std::string_view annotation) const {
  const Field number = find_field(annotation, annotation::name_iid);
  return number.number != 0 ? text(interned::annotation_names, number.bits)
                            : find_field(annotation, annotation::name).bytes;
}

Value SequenceState::value_of(std::string_view annotation, Arena& arena, uint64_t depth) const {
  constexpr uint64_t max_depth = 100;
  if (depth > max_depth) throw Malformed("its arguments nest too deeply");
  Value value = std::string_view();
  std::string json;
  const auto add_nested = [&](std::string_view inner, bool has_name) {
    const char opener = has_name ? '{' : '[';
    json += json.empty() ? opener : ',';
    if (has_name) {
      append_json_string(json, name_of(inner));
      json += ':';
    }
    const Value held = value_of(inner, arena, depth + 1);
    const bool is_json = find_field(inner, annotation::entries).has_bytes ||
                         find_field(inner, annotation::elements).has_bytes;
    if (is_json) {
      json += as_text(held);
    } else {
      append_json_value(json, held);
    }
  };
  for_each_field(annotation, [&](const Field& field) {
    switch (field.number) {
      case annotation::bool_value:
        value = field.bits != 0;
        break;
      case annotation::uint_value:
        value = field.bits;
        break;
      case annotation::int_value:
        value = field.integer();
        break;
      case annotation::double_value:
        value = field.real();
        break;
      case annotation::string_value:
      case annotation::json_value:
        value = field.bytes;
        break;
      case annotation::string_iid:
        value = text(interned::strings, field.bits);
        break;
      case annotation::pointer_value:
        value = arena.copy(fmt::format("{:#x}", field.bits));
        break;
      case annotation::entries:
      case annotation::elements:
        add_nested(field.bytes, field.number == annotation::entries);
        break;
      default:
        break;
    }
  });
  return json.empty() ? value : arena.copy(json + (json[0] == '{' ? '}' : ']'));
}

}  // namespace skein::perfetto
