// Keeps the samples and waits of a timeline on disk until its end, for writers that need them in an
// order of their own. By then the last names of their threads are known too.
#pragma once

#include <functional>

#include "base/spill_sort.hpp"
#include "formats/layout.hpp"
#include "model/findings.hpp"
#include "model/parcel.hpp"
#include "model/row_codec.hpp"

namespace skein {

class HeldSamples {
 public:
  enum class Order : uint8_t { by_time, by_row_and_time };

  explicit HeldSamples(Order order) : order_(order) {}

  void take_from(const Parcel& parcel, Layout& layout);

  // Each event lasts for the call.
  void read_samples(const std::function<void(const CpuSample&)>& receive);
  void read_waits(const std::function<void(const CpuWait&)>& receive);

  [[nodiscard]] bool has_hardware_counts() const { return has_hardware_counts_; }
  // Only samples and waits keep their call stacks.
  void tell_of_other_stacks(Findings& findings) const;

 private:
  Order order_;
  SpillSort samples_{size_t{4} << 20};
  SpillSort waits_{size_t{4} << 20};
  RowWriter row_;
  bool has_hardware_counts_ = false;
  bool has_other_stacks_ = false;
};

}  // namespace skein
