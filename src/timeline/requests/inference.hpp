// Batches for requests whose format tells of none. Triton gives every request of a batch the same
// two times for its compute phase, and that is how they are found.
#pragma once

#include <functional>

#include "base/spill_sort.hpp"
#include "model/requests.hpp"
#include "model/row_codec.hpp"

namespace skein::timeline {

class Inference {
 public:
  void add(const Request& request);
  // Each member has the weight 1.
  void drain(const std::function<void(const RequestBatch&)>& receive);

 private:
  SpillSort computes_{size_t{4} << 20, SpillSort::Ties::by_bytes};
  RowWriter row_;
};

}  // namespace skein::timeline
