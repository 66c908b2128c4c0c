// Decodes one XPlane, which is a host or a device, as tsl/profiler/protobuf/xplane.proto has it.
#pragma once

#include <unordered_map>
#include <vector>

#include "base/arena.hpp"
#include "formats/xspace/messages.hpp"
#include "model/events.hpp"

namespace skein::xspace {

// A thread or a stream, or a view that was derived from those.
struct Line {
  Stored message;
  int64_t id = 0;
  std::string name;
  Nanos origin = 0;  // its events count from there
};

struct Event {
  std::string_view name;
  std::string_view long_name;  // empty unless it has one
  // Each edge is rounded from picoseconds, so what nests in the file still does.
  Nanos start = 0;  // from the line's origin
  Nanos duration = 0;
  bool is_sum = false;  // of several occurrences, and so without a time
  std::vector<Arg> stats;
};

// All methods throw Malformed or a protozero::exception.
class Plane {
 public:
  // Reads only the name.
  Plane(Messages& messages, const Stored& message);

  [[nodiscard]] const std::string& name() const { return name_; }

  // Call it before any of the others.
  void read_metadata();
  [[nodiscard]] Args stats() const { return stats_; }
  void for_each_line(const std::function<void(const Line&)>& visit);
  // The event lasts for the call. `next` is the start of the next one that takes any time, if there
  // is one. One that takes none may come before its predecessor, and is its own next.
  using EventVisitor = std::function<void(Event& event, std::optional<Nanos> next)>;
  void for_each_event(const Line& line, const EventVisitor& visit);

  // Values that are bytes, such as whole HLO modules.
  [[nodiscard]] uint64_t opaque_stats() const { return opaque_stats_; }

 private:
  struct EventType {
    std::string_view name;
    std::string_view long_name;
    std::vector<Arg> stats;
  };

  void read_event_type(std::string_view entry);
  void add_stat(std::string_view stat, std::vector<Arg>& stats);
  void decode(std::string_view bytes, Event& event);

  Messages& messages_;
  Stored message_;
  std::string name_;
  std::unordered_map<uint64_t, std::string_view> stat_names_;
  std::unordered_map<uint64_t, EventType> event_types_;
  std::vector<Arg> stats_;
  Arena texts_;
  uint64_t opaque_stats_ = 0;
};

}  // namespace skein::xspace
