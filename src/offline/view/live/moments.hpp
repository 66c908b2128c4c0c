// The one moment by which each event belongs to one part of a live trace.
//
// For most it is the start, so that they reach their lanes in the usual order. An event that does
// not overlap others in its lane goes by its end, so that it may last for as long as it likes.
#pragma once

#include "model/parcel.hpp"

namespace skein::view {

template <class Event>
Nanos moment_of(const Event& event) {
  if constexpr (std::is_same_v<Event, Zone> || std::is_same_v<Event, CpuWait> ||
                std::is_same_v<Event, Gap>) {
    return event.end();
  } else if constexpr (requires { event.time; }) {
    return event.time;
  } else {
    return event.start;
  }
}

inline Nanos moment_of(const Anchor& anchor) {
  if (anchor.kind == AnchorKind::none) return -time_limit;
  return anchor.start + (anchor.kind == AnchorKind::zone ? anchor.duration : 0);
}

inline Nanos moment_of(const Link& link) {
  return std::max(link.from.start, link.to.start);
}

// The tables that feeds and sinks both have.
inline auto timed_tables(auto& parcel) {
  return std::tie(parcel.marks, parcel.counters, parcel.gaps, parcel.cpu_samples, parcel.cpu_waits,
                  parcel.async_zones, parcel.gpu_ranges, parcel.gpu_ops);
}

}  // namespace skein::view
