// Finds the zones in which ranks wait for one another.
#pragma once

#include <functional>

#include "model/parcel.hpp"

namespace skein::timeline {

struct CollectiveZone {
  Key thread;
  const Zone& zone;
  std::string_view name;
  // The ranks that take part, if the zone tells them and they are not all. Communicators of the
  // same ranks count as one: every rank calls theirs in the same order, or the job would hang.
  std::string_view group;

  // What its calls are matched by: "MPI_Bcast", or "MPI_Bcast of 0-3".
  [[nodiscard]] std::string series() const;
};

// Those that end in this parcel.
void for_each_collective(const Parcel& parcel,
                         const std::function<void(const CollectiveZone&)>& visit);

// What a kernel is matched by among the ranks; empty if it is no collective's.
std::string series_of(const GpuOp& op);

}  // namespace skein::timeline
