// The things that events happen on.
//
// Every entity and event lists its stored members in fields(). That order is the order of columns
// in a .skein file, and enumerators are stored by value: only ever append to either.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>

namespace skein {

// Nanoseconds. Times in a recording count from the zero of the host's CLOCK_MONOTONIC.
using Nanos = int64_t;

// Tells one entity from others of its type in a trace. Opaque; zero is none.
using Key = uint64_t;

// The key of a Stack, in an event.
enum class StackId : Key {};

// What a format tells of an entity beyond the members here, under the format's own names. It is
// carried along for writers, and no figure depends on it.
using Properties = std::map<std::string, std::string, std::less<>>;

enum class TraceState : uint8_t {
  open,       // more was to come: the file is cut short, or its collector died
  closed,     // whole
  recording,  // its collector is still running
};

struct TraceInfo {
  Nanos start = 0;
  Nanos end = 0;
  Nanos unix_offset = 0;  // added to a time, gives nanoseconds since 1970, if has_date()
  std::string host;
  std::string command;    // quoted as for a shell
  uint64_t id_limit = 0;  // every event's id is below it
  TraceState state = TraceState::open;
  bool windowed = false;  // it is a part of a longer run, and nothing before `start` belongs to it

  // Some tools count from 1970 without saying so. No machine has been up for thirty years.
  [[nodiscard]] bool has_date() const {
    constexpr Nanos year_2001 = 1'000'000'000'000'000'000;
    return unix_offset != 0 || start >= year_2001;
  }

  static auto fields(auto& e) {
    return std::tie(e.start, e.end, e.unix_offset, e.host, e.command, e.id_limit, e.state,
                    e.windowed);
  }
};

enum class Ending : uint8_t {
  none,      // still running when last seen
  unknown,   // gone, and its status went to its parent alone
  exited,    // `status` is the exit status
  signaled,  // `status` is the signal
  exec,      // replaced by another program, which is a Process of its own with the same pid
};

struct Process {
  Key key = 0;
  int64_t pid = 0;
  int64_t parent_pid = 0;
  std::string name;
  std::string command;  // quoted as for a shell
  Nanos start = 0;
  Nanos end = 0;  // when it ended, or was last seen
  Ending ending = Ending::none;
  int32_t status = 0;
  Key host = 0;  // a Definition; 0 for the trace's own
  Properties properties;

  static auto fields(auto& e) {
    return std::tie(e.key, e.pid, e.parent_pid, e.name, e.command, e.start, e.end, e.ending,
                    e.status, e.host, e.properties);
  }
};

struct Thread {
  Key key = 0;
  Key process = 0;
  int64_t tid = 0;
  std::string name;
  Nanos start = 0;
  Nanos end = 0;  // when it ended, or was last seen
  Properties properties;

  static auto fields(auto& e) {
    return std::tie(e.key, e.process, e.tid, e.name, e.start, e.end, e.properties);
  }
};

// One physical device, shared by all processes that use it.
struct Device {
  Key key = 0;
  std::string name;
  std::string api;
  Nanos clock_error = 0;  // the timeline raises it to the largest bound of its clock points
  Properties properties;

  static auto fields(auto& e) {
    return std::tie(e.key, e.name, e.api, e.clock_error, e.properties);
  }
};

struct Queue {
  Key key = 0;
  Key process = 0;
  Key device = 0;
  std::string name;
  Properties properties;

  static auto fields(auto& e) { return std::tie(e.key, e.process, e.device, e.name, e.properties); }
};

enum class DefinitionKind : uint8_t {
  host,
  processor,
  stream,
  code_object,
  kernel_symbol,
  counter
};

// An entity that has no row on the timeline. Streams and counters are found by process and name.
struct Definition {
  Key key = 0;
  DefinitionKind kind = DefinitionKind::host;
  Key process = 0;
  Key parent = 0;  // a kernel symbol's code object
  std::string name;
  Properties properties;

  static auto fields(auto& e) {
    return std::tie(e.key, e.kind, e.process, e.parent, e.name, e.properties);
  }
};

}  // namespace skein
