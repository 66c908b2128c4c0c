#pragma once

#include <cstdint>

namespace skein {

// `condition ? yes : no`, in a form that no compiler turns into a branch. Whether a program's next
// record begins or ends a zone cannot be predicted, and a wrong guess costs more than the record.
constexpr uint64_t select(bool condition, uint64_t yes, uint64_t no) {
  return no ^ ((yes ^ no) & (0 - static_cast<uint64_t>(condition)));
}

}  // namespace skein
