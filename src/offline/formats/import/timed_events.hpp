// The events of an import that lie on threads, sorted by time.
#pragma once

#include "base/spill_sort.hpp"
#include "formats/import/flows.hpp"
#include "formats/intake.hpp"
#include "model/parcel.hpp"
#include "model/row_codec.hpp"

namespace skein {

class TimedEvents {
 public:
  static constexpr uint32_t unknown_depth = UINT32_MAX;

  // Any other value is the number of a kind of row in a parcel, too.
  enum class Kind : uint8_t {
    zone = kind_of<Zone>(),
    mark = kind_of<Mark>(),
    flow_point = kind_count,
    flow_target
  };

  // What every record begins with. The rest is for a zone its flag `unfinished`, its site as one
  // text, and its arguments; for a flow point its role and binding; for a flow target whether it
  // is a GPU operation; and otherwise the event's fields.
  struct Head {
    Kind kind;
    uint32_t depth;
    Key row;
    uint64_t id;  // of the event, or the flow
    Nanos duration;
  };

  void add_zone(const Slice& zone, uint32_t depth, uint64_t order);
  void add_flow_point(Key row, const FlowPoint& point, FlowBinding binding);
  void add_flow_target(Key row, FlowTarget target, Nanos start, Nanos duration);

  template <class Event>
  void add(const Event& event, Nanos time) {
    Head head = {static_cast<Kind>(kind_of<Event>()), 0, event.thread};
    if constexpr (requires { event.id; }) head.id = event.id;
    begin(head, size());
    row_.event(event);
    sort_.add({time, instant_place}, row_.bytes());
  }

  [[nodiscard]] uint64_t size() const { return sort_.size(); }

  // Calls receive(time, head, rest). Of zones that start together, the longest comes first.
  void read(auto&& receive) {
    sort_.read([&](SortKey key, std::string_view record) {
      RowReader row(record.substr(sizeof(uint64_t)));
      const Head head = {static_cast<Kind>(row.small()), static_cast<uint32_t>(row.small() - 1),
                         row.number(), row.number(), static_cast<Nanos>(row.number())};
      receive(key.first, head, row);
    });
  }

 private:
  // The order within a nanosecond. A zone of unknown depth has the negative of its duration.
  static constexpr int64_t next_flow_place = INT64_MIN;
  static constexpr int64_t nested_zone_place = INT64_MIN + 1;
  static constexpr int64_t instant_place = 1;
  static constexpr int64_t enclosed_flow_place = 2;

  void begin(const Head& head, uint64_t order);

  SpillSort sort_{size_t{24} << 20, SpillSort::Ties::by_bytes};
  RowWriter row_;
  RowWriter site_;
};

}  // namespace skein
