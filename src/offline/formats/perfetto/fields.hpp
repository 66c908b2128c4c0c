// The field numbers that Skein uses of Perfetto's trace format, by message.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace skein::perfetto {

namespace trace {
enum : uint32_t { packet = 1 };
}

namespace packet {
enum : uint32_t {
  ftrace_events = 1,
  process_tree = 2,
  chrome_events = 5,
  clock_snapshot = 6,
  timestamp = 8,
  sequence_id = 10,
  track_event = 11,
  interned_data = 12,
  sequence_flags = 13,
  old_state_cleared = 41,
  previous_dropped = 42,
  process_descriptor = 43,
  thread_descriptor = 44,
  deflated_packets = 50,
  clock_id = 58,
  defaults = 59,
  track_descriptor = 60,
  perf_sample = 66,
  machine_id = 98,
  remote_clock_sync = 107,
  zstd_packets = 133,
};
enum Flags : uint32_t { state_cleared = 1, needs_state = 2 };
}  // namespace packet

namespace event {
enum : uint32_t {
  time_delta_us = 1,
  category_iids = 3,
  annotations = 4,
  legacy = 6,
  type = 9,
  name_iid = 10,
  track = 11,
  extra_counters = 12,
  time_us = 16,
  categories = 22,
  name = 23,
  counter = 30,
  extra_counter_tracks = 31,
  location = 33,
  location_iid = 34,
  old_flows = 36,
  old_ending_flows = 42,
  double_counter = 44,
  extra_double_counter_tracks = 45,
  extra_double_counters = 46,
  flows = 47,
  ending_flows = 48,
};
enum Type : uint32_t { slice_begin = 1, slice_end = 2, instant = 3, counter_value = 4 };
}  // namespace event

namespace legacy {
enum : uint32_t {
  name_iid = 1,
  phase = 2,
  duration_us = 3,
  unscoped_id = 6,
  id_scope = 7,
  bind_id = 8,
  local_id = 10,
  global_id = 11,
  binds_to_enclosing = 12,
  flow_direction = 13,
  pid = 18,
  tid = 19,
};
}

namespace counter {
enum : uint32_t { type = 1, unit = 4, is_incremental = 5 };
}

namespace annotation {
enum : uint32_t {
  name_iid = 1,
  bool_value = 2,
  uint_value = 3,
  int_value = 4,
  double_value = 5,
  string_value = 6,
  pointer_value = 7,
  json_value = 9,
  name = 10,
  entries = 11,
  elements = 12,
  string_iid = 17,
};
}

// Each entry has its number in field 1, and a text has itself in field 2.
namespace interned {
enum : uint32_t {
  categories = 1,
  names = 2,
  annotation_names = 3,
  locations = 4,
  function_names = 5,
  frames = 6,
  callstacks = 7,
  build_ids = 16,
  mapping_paths = 17,
  source_paths = 18,
  mappings = 19,
  strings = 29,
};
enum Entry : uint32_t { iid = 1, text = 2 };
}  // namespace interned

namespace location {
enum : uint32_t { file = 2, function = 3, line = 4 };
}

namespace mapping {
enum : uint32_t { build_id = 2, path = 7 };
}

namespace frame {
enum : uint32_t { function = 2, mapping = 3, offset = 4, file = 5, line = 6 };
}

namespace callstack {
enum : uint32_t { frames = 2 };  // from the outermost

// The argument that has the number of a wait's stack. Later versions of Perfetto have a field for
// that, which version 47 counts as an error.
constexpr std::string_view argument = "callstack_iid";
}  // namespace callstack

namespace perf {
enum Sample : uint32_t { pid = 2, tid = 3, callstack = 4, timebase_count = 6, follower_counts = 7 };
enum Defaults : uint32_t { in_defaults = 12, timebase = 1, followers = 4 };
enum Names : uint32_t { timebase_name = 10, follower_name = 4 };

// The counters of Skein's samples. Each runs over all threads, so that its rise at a sample is that
// sample's period, its count and so on. A trace without hardware counts has only the first
// follower.
constexpr std::string_view own_timebase = "skein CPU time (ns)";
constexpr std::array<std::string_view, 4> own_followers = {
    "skein samples", "skein cycles", "skein instructions", "skein cache misses"};
}  // namespace perf

namespace track {
enum : uint32_t {
  uuid = 1,
  name = 2,
  process = 3,
  thread = 4,
  parent = 5,
  counter = 8,
  static_name = 10
};
enum Owner : uint32_t {
  pid = 1,
  tid = 2,
  thread_name = 5,
  process_name = 6,
  reference_time_us = 6
};
}  // namespace track

namespace snapshot {
enum : uint32_t { clocks = 1, primary_clock = 2 };
enum Clock : uint32_t { id = 1, time = 2, is_incremental = 3, unit = 4 };
enum BuiltIn : uint32_t { realtime = 1, boottime = 6 };
}  // namespace snapshot

namespace clock_sync {
enum : uint32_t { exchanges = 1 };
enum Exchange : uint32_t { remote = 2, host = 3 };
}  // namespace clock_sync

namespace ftrace {
enum Bundle : uint32_t {
  events = 2,
  follows_loss = 3,
  scheduling = 4,
  own_time = 6,
  boot_time = 7
};
enum Event : uint32_t { time = 1, tid = 2, print = 3 };
enum Print : uint32_t { text = 2 };
}  // namespace ftrace

namespace process_tree {
enum : uint32_t { processes = 1, threads = 2 };
enum Entry : uint32_t { id = 1, name = 2, pid = 3, command = 3 };
}  // namespace process_tree

// Within chrome_events. Perfetto shows these in its table `metadata`.
namespace metadata {
enum : uint32_t { old_events = 1, entries = 2 };
enum Entry : uint32_t { name = 1, text = 2, number = 4 };
}  // namespace metadata

// The top of the number of a flow that Skein has drawn from a request. It is not a launch.
constexpr uint64_t request_flow_mark = uint64_t{0x536b52} << 40;
constexpr bool is_request_flow(uint64_t flow) {
  return flow >> 40 == request_flow_mark >> 40;
}

}  // namespace skein::perfetto
