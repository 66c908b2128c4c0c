// A block in the making, as the collector fills it.
#pragma once

#include <vector>

#include "model/batch.hpp"
#include "store/checkpoint.hpp"
#include "store/zone_codec.hpp"

namespace skein::store {

// The nested zones go straight from live records to steps. Building each as a Zone on the way, only
// to take it apart again, made the collector slower than the one thread that it must keep up with.
struct Draft {
  Batch batch;  // without its zones, until unpack_zones()
  StepWriter steps;
  TimeRange zone_range;  // of what is new in the steps
  uint64_t new_zones = 0;
  std::vector<Checkpoint> checkpoints;

  [[nodiscard]] bool empty() const { return steps.step_count() == 0 && batch.row_count() == 0; }
  [[nodiscard]] bool is_full() const {
    return steps.step_count() / 2 >= Batch::max_zones || batch.is_full();
  }

  const Batch& unpack_zones() {
    if (batch.zones.empty()) decode_zones(steps.streams(), batch);
    return batch;
  }

  void clear() {
    batch.clear();
    steps.clear();
    zone_range = {};
    new_zones = 0;
    checkpoints.clear();
  }
};

}  // namespace skein::store
