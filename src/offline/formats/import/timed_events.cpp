#include "formats/import/timed_events.hpp"

namespace skein {

void TimedEvents::add_zone(const Slice& zone, uint32_t depth, uint64_t order) {
  begin({Kind::zone, depth, zone.thread, zone.id, zone.duration}, order);
  put_field(row_, zone.unfinished);
  site_.clear();
  site_.event(zone.site);
  row_.text(site_.bytes());
  put_field(row_, zone.args);
  sort_.add({zone.start, depth == unknown_depth ? -zone.duration : nested_zone_place},
            row_.bytes());
}

void TimedEvents::add_flow_point(Key row, const FlowPoint& point, FlowBinding binding) {
  begin({Kind::flow_point, 0, row, point.flow}, size());
  put_field(row_, point.role);
  put_field(row_, binding);
  sort_.add({point.time, binding == FlowBinding::next ? next_flow_place : enclosed_flow_place},
            row_.bytes());
}

void TimedEvents::add_flow_target(Key row, FlowTarget target, Nanos start, Nanos duration) {
  begin({Kind::flow_target, 0, row, target.id, duration}, target.id);
  put_field(row_, target.is_gpu_op);
  sort_.add({start, -duration}, row_.bytes());
}

void TimedEvents::begin(const Head& head, uint64_t order) {
  row_.clear();
  row_.raw(bytes_of(__builtin_bswap64(order)));  // so that it sorts by its bytes
  put_field(row_, head.kind);
  row_.small(head.depth + 1);  // an unknown depth wraps to a single byte
  row_.number(head.row);
  row_.number(head.id);
  row_.number(head.duration);
}

}  // namespace skein
