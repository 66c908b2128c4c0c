// The example's images, and its filters as the CPU computes them.
#pragma once

#include <cstdint>
#include <vector>

namespace example {

constexpr int width = 320;
constexpr int height = 240;

// Grey values, row by row.
using Image = std::vector<int32_t>;

// A disc that moves across a noisy background.
Image draw_scene(int frame);

Image blur(const Image& source);
Image find_edges(const Image& source);

}  // namespace example
