#include "formats/perfetto/profile_reader.hpp"

#include "formats/perfetto/fields.hpp"

namespace skein::perfetto {
namespace {

StackId add_interned_frame(StackId caller, std::string_view entry, const SequenceState& sequence,
                           Import& import) {
  const auto number = [&](uint32_t field) { return find_field(entry, field).bits; };
  const std::string_view function =
      sequence.text(interned::function_names, number(frame::function));
  if (caller == StackId{} && function == import.catalog.code.frames_of({})[0]->function) return {};
  const std::string_view module = sequence.interned(interned::mappings, number(frame::mapping));
  return import.add_frame(
      caller,
      {.offset = number(frame::offset),
       .function = std::string(function),
       .file = std::string(sequence.text(interned::source_paths, number(frame::file))),
       .line = static_cast<uint32_t>(number(frame::line))},
      sequence.text(interned::mapping_paths, find_field(module, mapping::path).bits));
}

}  // namespace

StackId read_callstack(uint64_t number, SequenceState& sequence, Import& import) {
  if (number == 0) return {};
  if (const auto known = sequence.stacks.find(number); known != sequence.stacks.end())
    return known->second;
  std::vector<uint64_t> frames;
  for_each_field(sequence.interned(interned::callstacks, number), [&](const Field& field) {
    if (field.number == callstack::frames) field.append_to(frames);
  });
  if (frames.empty()) return Import::lost_stack;
  StackId stack{};
  for (const uint64_t each : frames) {
    const std::string_view entry = sequence.interned(interned::frames, each);
    stack = entry.empty() ? Import::lost_stack : add_interned_frame(stack, entry, sequence, import);
  }
  return sequence.stacks[number] = stack;
}

std::optional<OwnSample> read_own_sample(std::string_view message, SequenceState& sequence,
                                         Import& import) {
  std::vector<uint64_t> rises = {find_field(message, perf::timebase_count).bits};
  for_each_field(message, [&](const Field& field) {
    if (field.number == perf::follower_counts) field.append_to(rises);
  });
  rises.resize(sequence.sample_counters.size());
  for (size_t i = 0; i < rises.size(); ++i)
    rises[i] -= std::exchange(sequence.sample_counters.at(i), rises[i]);
  const auto period = static_cast<Nanos>(rises[0]);
  const uint64_t count = rises[1];
  if (!is_valid_span(0, period) || count > UINT32_MAX) return std::nullopt;
  return OwnSample{
      find_field(message, perf::pid).integer(),
      {.tid = find_field(message, perf::tid).integer(),
       .period = period,
       .stack = read_callstack(find_field(message, perf::callstack).bits, sequence, import),
       .count = static_cast<uint32_t>(count),
       .cycles = rises[2],
       .instructions = rises[3],
       .cache_misses = rises[4]}};
}

}  // namespace skein::perfetto
