#include "render/page.hpp"

#include <fmt/core.h>

namespace skein::render {

std::string percent(Nanos part, Nanos whole) {
  if (whole == 0) return "";
  return fmt::format("{:.1f}%", 100 * static_cast<double>(part) / static_cast<double>(whole));
}

}  // namespace skein::render
