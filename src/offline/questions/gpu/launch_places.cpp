#include "questions/gpu/launch_places.hpp"

#include <bit>

namespace skein::questions {

LaunchPlaces::Found LaunchPlaces::of(const GpuOp& op, LastLines& last_lines) {
  constexpr size_t most_places_of_a_name = 1024;
  if (op.launch.thread == 0) return {0, 0};
  Places& places = history_.places;
  uint32_t place = history_.at(op.launch.thread, op.launch.start).place;
  if (op.capture.thread != 0) {
    const Place captured = places[history_.at(op.capture.thread, op.capture.start).place];
    place = places.inside(place, captured);
  }
  if (places[place].line != 0) return {place, place};

  const std::pair like(place, static_cast<int>(std::bit_width(static_cast<uint64_t>(op.duration))));
  if (op.stack != StackId{}) {
    const uint32_t exact = places.inside(place, {.line = line_of(op.stack)});
    if (last_lines.size() < most_places_of_a_name || last_lines.contains(like))
      last_lines[like] = exact;
    return {exact, exact};
  }
  const auto last = last_lines.find(like);
  if (last == last_lines.end()) return {place, place};
  has_estimated_ |= last->second != place;
  return {place, last->second};
}

uint32_t LaunchPlaces::line_of(StackId stack) {
  const auto [known, is_new] = lines_.try_emplace(stack);
  const Frame* const frame = is_new ? own_line_of(catalog_.code, stack) : nullptr;
  if (frame != nullptr) {
    Places& places = history_.places;
    known->second = places.names.number_of(place_text(frame->function, frame->file, frame->line));
    places.note_line(known->second,
                     {.function = frame->function, .file = frame->file, .line = frame->line});
  }
  return known->second;
}

}  // namespace skein::questions
