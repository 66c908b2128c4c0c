// Makes GPU operations what Holistic Trace Analysis takes them to be, so that figures are equal.
#pragma once

#include "model/catalog.hpp"
#include "model/parcel.hpp"

namespace skein::questions {

class HtaConventions {
 public:
  void note_steps(const Parcel& parcel);
  // Shrinks it to whole microseconds. False if it is left out: it has no stream, or the last of
  // several steps launched it.
  bool adapt(GpuOp& op, const Catalog& catalog) const;

 private:
  uint64_t steps_ = 0;
  Nanos last_step_ = -time_limit;
};

}  // namespace skein::questions
