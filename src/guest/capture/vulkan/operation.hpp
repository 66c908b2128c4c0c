// What a command does, as far as that is known when it is recorded.
#pragma once

#include <array>
#include <cstdint>

#include "live/gpu_kinds.hpp"

namespace skein::vulkan {

struct Operation {
  // What `size` holds: work groups in x, y and z; width and height; a count of regions.
  enum class Shape : uint8_t { none, groups, area, regions };

  const char* name = nullptr;  // lives as long as the device; null for a pass that has no name
  uint64_t bytes = 0;
  std::array<uint32_t, 3> size{};
  Shape shape = Shape::none;
  live::GpuOpKind kind = live::GpuOpKind::other;
  // Dynamic rendering may come in parts, even in different command buffers. Nothing may stand
  // between them, so the first part takes the start and the last takes the end.
  bool resumes = false;
  bool suspends = false;
  // Of a pass. Labels take timestamps only inline, and only with one view.
  bool is_inline = false;
  bool is_multiview = false;
};

}  // namespace skein::vulkan
