// How a test calls a command that it knows only by name, and sees what arrives below the layer.
#pragma once

#include <vulkan/vulkan.h>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace any_command {

constexpr size_t most_arguments = 14;

// Each is the address of zeros, and in its lower half a small count.
constexpr uint64_t zeros = uint64_t{0x2000} << 32;
constexpr uint64_t argument(size_t index) {
  return zeros + 64 * (index + 1);
}

template <size_t... index>
auto type_of(std::index_sequence<index...>)
    -> void (*)(VkCommandBuffer, decltype(argument(index))...);
using Indices = std::make_index_sequence<most_arguments>;
using Pointer = decltype(type_of(Indices{}));

}  // namespace any_command
