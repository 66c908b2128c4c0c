// The limits on what is read. They lie far above real files; docs/formats/formats.md states them.
#pragma once

#include <algorithm>
#include <cstdint>

namespace skein::limits {

constexpr uint64_t nesting = 1000;
// The frames of one call stack.
constexpr int64_t stack_depth = 100'000;
// In the tree of all call stacks, which is kept in memory.
constexpr uint64_t stack_nodes = 10'000'000;
// Of one event, packet, line or string.
constexpr uint64_t item_size = uint64_t{32} << 20;

constexpr uint64_t decompressed_size(uint64_t compressed) {
  return std::max<uint64_t>(uint64_t{256} << 20, 500 * compressed);
}

}  // namespace skein::limits
