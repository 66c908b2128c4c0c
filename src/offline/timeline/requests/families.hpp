// What children add to their parents, and what they inherit.
#pragma once

#include <deque>
#include <unordered_map>

#include "model/requests.hpp"
#include "timeline/requests/sorted.hpp"

namespace skein::timeline {

class Families {
 public:
  struct Amount {
    EventId request;
    Nanos gpu;
    Nanos in_children;
  };

  void add(const Request& request);
  void add_share(EventId request, Nanos gpu) { rising_.add(request, 0, {request, gpu, 0}); }

  // What each parent gets from its descendants, in order of its id, and perhaps in several parts.
  Sorted<Amount> roll_up();

 private:
  struct Child {
    EventId id;
    EventId parent;
    Nanos start;
    Nanos end;
  };

  Sorted<Child> by_id_;
  Sorted<Child> by_parent_;
  Sorted<Amount> rising_;
};

// Gives W3C ids to requests that have none, so that a family shares a trace.
class TraceIds {
 public:
  // In order of start.
  void complete(Request& request);

 private:
  struct Ids {
    uint64_t high;
    uint64_t low;
    uint64_t span;
  };

  std::unordered_map<EventId, Ids> recent_;
  std::deque<EventId> order_;
};

}  // namespace skein::timeline
