// The kinds of thing that a timeline shows.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace skein {

// In the order in which those of one thread or queue lie above each other.
enum class EventKind : uint8_t {
  gaps,
  frames,  // and steps
  waits,
  marks,
  zones,
  samples,
  async,
  ranges,
  operations,
  requests,
  phases,
  batches,
  counter,
  path,  // stretches of the critical path
};

constexpr std::array<std::string_view, 14> event_kind_names = {
    "gaps",   "frames",     "waits",    "marks",  "zones",   "samples", "async",
    "ranges", "operations", "requests", "phases", "batches", "counter", "path"};

constexpr std::string_view name_of(EventKind kind) {
  return event_kind_names.at(static_cast<size_t>(kind));
}

}  // namespace skein
