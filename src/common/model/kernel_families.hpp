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

// The name may be mangled or not. One that leaves doubt gives `other`.
Family family_of(GpuOpKind kind, std::string_view name);
std::string_view name_of(Family family);

// What a kernel that communicates with other ranks is matched by: the part of `name` that holds its
// namespaces and its function. It is empty for any other kernel, and for one that fuses a matrix
// product with its communication. It does not allocate, so it may be called for every operation.
std::string_view collective_of_kernel(std::string_view name);
// Whether no rank can leave this collective, a kernel or a zone, before all have entered it.
bool is_rendezvous(std::string_view collective);

}  // namespace skein
