// What the names in the traces of AMD's older tools tell.
#pragma once

#include <algorithm>

#include "model/events.hpp"

namespace skein {

// From the name of a type of operation, such as "CopyHostToDevice". None for any other name.
inline std::optional<GpuOpKind> amd_op_kind(std::string_view type) {
  if (type == "KernelExecution" || type == "Kernel" || type == "Task") return GpuOpKind::kernel;
  if (type == "FillBuffer" || type == "FillImage") return GpuOpKind::fill;
  if (type == "Barrier" || type == "Marker") return GpuOpKind::other;
  for (const std::string_view start : {"CopyHost", "CopyDevice", "CopyBuffer", "CopyImage"}) {
    if (type.starts_with(start)) return GpuOpKind::copy;
  }
  return std::nullopt;
}

// Whether a call of HIP or HSA can send work to a GPU.
inline bool may_launch(std::string_view call) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"Launch", "Memcpy", "Memset", "Prefetch", "_copy",
                                              "_fill"},
      [&](std::string_view word) { return call.find(word) != std::string_view::npos; });
}

}  // namespace skein
