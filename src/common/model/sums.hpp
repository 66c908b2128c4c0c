// Adding up times without undefined behaviour.
#pragma once

#include "model/entities.hpp"

namespace skein {

// Sums wrap on a nonsensical trace.
constexpr void add_to(Nanos& sum, Nanos time) {
  sum = static_cast<Nanos>(static_cast<uint64_t>(sum) + static_cast<uint64_t>(time));
}

}  // namespace skein
