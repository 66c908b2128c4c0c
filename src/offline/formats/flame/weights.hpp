// What a flame graph can be weighted by.
#pragma once

#include <array>
#include <string_view>

#include "formats/options.hpp"

namespace skein::flame {

enum class Unit : uint8_t { nanoseconds, samples, bytes };

struct WeightInfo {
  std::string_view name;  // on the command line
  std::string_view title;
  Unit unit;
};

// In the order of FlameWeight.
constexpr std::array<WeightInfo, 10> weights = {{
    {"zones", "Time in zones", Unit::nanoseconds},
    {"kernels", "Kernel time, by the zones that launched it", Unit::nanoseconds},
    {"copies", "Copy time, by the zones that launched it", Unit::nanoseconds},
    {"samples", "CPU samples", Unit::samples},
    {"wall", "Wall time of threads, running or waiting", Unit::nanoseconds},
    {"wait", "Time that threads waited", Unit::nanoseconds},
    {"allocated", "Bytes allocated", Unit::bytes},
    {"peak", "Bytes live at the peak", Unit::bytes},
    {"leaked", "Bytes leaked", Unit::bytes},
    {"live", "Bytes still live at the end", Unit::bytes},
}};

constexpr std::string_view weight_names =
    "zones, kernels, copies, samples, wall, wait, allocated, peak, leaked or live";

constexpr const WeightInfo& info_of(FlameWeight weight) {
  return weights.at(static_cast<size_t>(weight));
}

// Whether it comes from CPU samples and waits.
constexpr bool is_of_threads(FlameWeight weight) {
  return weight == FlameWeight::samples || weight == FlameWeight::wall ||
         weight == FlameWeight::wait;
}

}  // namespace skein::flame
