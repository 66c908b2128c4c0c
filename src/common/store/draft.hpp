// A block in the making, as the collector fills it.
#pragma once

#include <vector>

#include "model/parcel.hpp"
#include "store/checkpoint.hpp"
#include "store/zone_codec.hpp"

namespace skein::store {

// The nested zones go straight from live records to steps. Building each as a Zone on the way, only
// to take it apart again, made the collector slower than the one thread that it must keep up with.
struct Draft {
  Parcel parcel;  // without its zones, until unpack_zones()
  StepWriter steps;
  TimeRange zone_range;  // of what is new in the steps
  uint64_t new_zones = 0;
  std::vector<Checkpoint> checkpoints;

  [[nodiscard]] bool empty() const { return steps.step_count() == 0 && parcel.row_count() == 0; }
  [[nodiscard]] bool is_full() const {
    return steps.step_count() / 2 >= Parcel::max_zones || parcel.is_full();
  }

  const Parcel& unpack_zones() {
    if (parcel.zones.empty()) decode_zones(steps.streams(), parcel);
    return parcel;
  }

  void clear() {
    parcel.clear();
    steps.clear();
    zone_range = {};
    new_zones = 0;
    checkpoints.clear();
  }
};

}  // namespace skein::store
