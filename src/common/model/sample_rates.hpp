// What the rate of samples lets one tell.
#pragma once

#include "model/samples.hpp"

namespace skein {

// Those of the default rate are too far apart to tell whether a short zone ran or waited.
inline bool is_dense(const CpuSample& sample) {
  return sample.count > 0 && sample.period <= 2'000'000;
}

}  // namespace skein
