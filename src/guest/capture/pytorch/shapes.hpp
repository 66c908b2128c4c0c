// The shapes of an operator's inputs, as torch.profiler writes them: "[[64, 784], [], [10]]".
#pragma once

#include <span>
#include <string_view>

#include "capture/pytorch/abi.hpp"

namespace skein::pytorch {

using ShapeRoom = std::array<char, 4096>;

// Empty if no input has a dimension, or if the text finds no room.
std::string_view shapes_of(std::span<const Value> inputs, ShapeRoom& room);

}  // namespace skein::pytorch
