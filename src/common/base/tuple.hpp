#pragma once

#include <tuple>

namespace skein {

// Calls visit() on each element of a tuple, in order.
template <class Tuple, class Visitor>
void for_each(Tuple&& tuple, Visitor&& visit) {
  std::apply([&](auto&&... element) { (visit(element), ...); }, tuple);
}

}  // namespace skein
