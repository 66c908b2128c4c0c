// What the name of a GPU kernel tells of its work.
#pragma once

#include <cstdint>
#include <string_view>

#include "model/events.hpp"

namespace skein {

enum class Family : uint8_t {
  gemm,
  convolution,
  attention,
  elementwise,
  reduction,
  collective,
  copy,
  other
};

Family family_of(GpuOpKind kind, std::string_view name);
std::string_view name_of(Family family);

// What a kernel in which ranks wait for one another is matched by; empty for any other.
std::string_view collective_of_kernel(std::string_view name);
// Whether no rank can leave it before all have entered.
bool is_rendezvous(std::string_view collective);

}  // namespace skein
