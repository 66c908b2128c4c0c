// The counters of a GPU that the diagnosis reads. Each is named "DEVICE: " and then one of these.
#pragma once

#include <string_view>

namespace skein::live {

// How far the clock is below the highest that it has had, while that reason holds it down.
constexpr std::string_view clock_lost_to_power = "clock lost to the power limit (%)";
constexpr std::string_view clock_lost_to_heat = "clock lost to heat (%)";

}  // namespace skein::live
