// Moves one source's keys, ids and times to where they meet no other source's by accident.
#pragma once

#include "model/batch.hpp"

namespace skein::timeline {

struct Placement {
  Key key_offset = 0;
  Key device_offset = 0;  // equal for sources from one host, which share its devices
  EventId id_offset = 0;
  Nanos time_offset = 0;

  void apply(Batch& batch) const;
};

// Places sources one after another. The first stays where it is.
class Placer {
 public:
  Placement place(const TraceInfo& info);

  // How many were not on the first one's clock, and are aligned only as well as their wall clocks.
  [[nodiscard]] uint64_t foreign_clocks() const { return foreign_clocks_; }

 private:
  TraceInfo first_;
  uint64_t placed_ = 0;
  EventId id_limit_ = 0;
  uint64_t foreign_clocks_ = 0;
};

}  // namespace skein::timeline
