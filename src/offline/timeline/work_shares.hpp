// Divides what an operator computes or sends among the GPU operations that it launched.
#pragma once

#include <optional>

#include "base/spill_sort.hpp"
#include "base/text_map.hpp"
#include "model/operator_work.hpp"
#include "model/parcel.hpp"

namespace skein::timeline {

// The work goes to the operator's kernels of its own family and its GEMMs, or else to all its
// kernels. Each gets a part in proportion to its time, and the parts add up to the whole.
//
// It takes all zones, and then the GPU operations twice, in the same order.
class WorkShares {
 public:
  // Their `referenced` must be set.
  void add_zones(const Parcel& parcel);
  [[nodiscard]] bool is_needed() const { return launches_.size() > 0; }
  // The first time, which only is_needed() calls for.
  void survey(const GpuOp& op);
  // The second time.
  void complete(GpuOp& op, Arena& arena);

 private:
  struct Work {
    EventId zone;
    int64_t amount;  // bytes of a collective, or else floating-point operations
    int64_t family;
  };
  struct Kernel {
    int64_t number;  // its place among all operations
    Nanos duration;
    int64_t family;
  };

  void add_launch(const Parcel& parcel, EventId launch, const Zone& outer, Family family);
  Family family_of(std::string_view kernel);
  void divide();
  void divide(const Work& work, std::vector<Kernel>& kernels);

  SpillSort launches_{size_t{2} << 20};  // a Work for each, by its id
  SpillSort kernels_{size_t{2} << 20};   // by the id of the launch
  SpillSort shares_{size_t{2} << 20};    // a Work for each kernel, by its number
  std::optional<SpillSort::Reader> next_share_;
  bool has_share_ = false;
  int64_t surveyed_ = 0;
  int64_t completed_ = 0;
  TextMap<Family> families_;
};

}  // namespace skein::timeline
