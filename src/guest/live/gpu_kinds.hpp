// Kinds of GPU work, as sources record them.
#pragma once

#include <cstdint>

namespace skein::live {

enum class GpuOpKind : uint8_t { kernel, pass, copy, fill, other };
enum class GpuRangeKind : uint8_t { submit, label, zone, fault };

}  // namespace skein::live
