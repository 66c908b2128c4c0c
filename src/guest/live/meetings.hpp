// Links between events whose processes do not know each other's ids, such as the two ends of a
// message. Both work out the same meeting point. One links its event to that, and the other that to
// its event, and the timeline joins the halves.
#pragma once

#include <cstdint>

namespace skein::live {

// What a rank does in a call of MPI.
enum class TransferRole : uint8_t { sends, receives, joins_collective };

// No event's id has this top byte.
constexpr uint64_t meeting_mark = 0xe5;

constexpr uint64_t meeting_point(uint64_t hash) {
  return meeting_mark << 56 | hash >> 8;
}

constexpr bool is_meeting_point(uint64_t id) {
  return id >> 56 == meeting_mark;
}

}  // namespace skein::live
