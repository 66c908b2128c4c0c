#include "image.hpp"

#include <skein/skein.hpp>

#include <cstdlib>
#include <random>

namespace example {
namespace {

int32_t at(const Image& image, int x, int y) {
  return image[(y + height) % height * width + (x + width) % width];
}

Image paint(auto&& pixel) {
  Image image(width * height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) image[y * width + x] = pixel(x, y);
  }
  return image;
}

}  // namespace

Image draw_scene(int frame) {
  SKEIN_ZONE("draw scene", skein::arg("frame", frame));
  std::minstd_rand noise(frame + 1);
  return paint([&](int x, int y) {
    const int dx = x - frame * 5 % width;
    const int dy = y - height / 2;
    return (dx * dx + dy * dy < 40 * 40 ? 200 : 20) + static_cast<int32_t>(noise() % 32);
  });
}

Image blur(const Image& source) {
  SKEIN_ZONE("blur on the CPU");
  return paint([&](int x, int y) {
    int32_t sum = 0;
    for (int i = 0; i < 9; ++i) sum += at(source, x + i % 3 - 1, y + i / 3 - 1);
    return sum / 9;
  });
}

Image find_edges(const Image& source) {
  SKEIN_ZONE("find edges on the CPU");
  return paint([&](int x, int y) {
    const int32_t value = at(source, x, y);
    return std::abs(at(source, x + 1, y) - value) + std::abs(at(source, x, y + 1) - value);
  });
}

}  // namespace example
