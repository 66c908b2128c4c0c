// A scan in the order of some columns. It is quick where many rows are equal in those, as in a
// grouping, and where only the first few are read.
#pragma once

#include "index/scan.hpp"

namespace skein::index {

// By a column of integers or texts. NULL is less than any value, and texts compare by their bytes.
struct Order {
  size_t column;
  bool descends;
};

// Reads all of the source, which has the query's columns. The order must outlive the result.
std::unique_ptr<RowStream> sorted(RowStream& source, const Query& query,
                                  std::span<const Order> order);

// Equal rows keep the order of the timeline. `expected` is how many the
// caller will probably read, or 0; it is of use if the first column of the order has bounds.
std::unique_ptr<RowStream> ordered_scan(const Derived& derived, Query query,
                                        std::vector<Order> order, size_t expected);

}  // namespace skein::index
