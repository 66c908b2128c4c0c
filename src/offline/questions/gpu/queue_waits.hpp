// How long work was held up because its queue had been told to wait for another.
#pragma once

#include <map>

#include "questions/shared/places.hpp"
#include "questions/shared/shares.hpp"

namespace skein::questions {

struct QueueWaitRow {
  std::string waiter;  // the names of two operations
  std::string awaited;
  Sum sum;
};

class QueueWaitsBuilder {
 public:
  explicit QueueWaitsBuilder(Names& names) : names_(names) {}

  // In order of start. At `ready` it had been launched, and its own queue was free.
  void add(const GpuOp& op, Nanos ready);
  // The longest first.
  [[nodiscard]] std::vector<QueueWaitRow> rows() const;

 private:
  Names& names_;
  // The operations that links lead from, by their end. What is held up by one starts soon after.
  std::map<std::pair<Nanos, EventId>, uint32_t> recent_;
  std::map<std::pair<uint32_t, uint32_t>, Sum> sums_;
};

}  // namespace skein::questions
