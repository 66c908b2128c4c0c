// Formats that know only slices and instants tell Skein's kinds of events apart by category:
// "skein.gpu_op.kernel", or "skein.async,net" for an event whose own category is "net".
#pragma once

#include <optional>
#include <string>

#include "model/events.hpp"

namespace skein {

// `what` is zone, async, mark, gpu_op, gpu_range, gap, wait, memory, counter or link.
std::string own_category(std::string_view what, std::string_view kind = "",
                         std::string_view own = "");

// The same for the commonest, without making a string.
std::string_view gpu_op_category(GpuOpKind kind);

// A nested zone keeps its own category, unless that could pass for one of these.
std::string zone_category(std::string_view own);

// The name of an arrow from a request to its GPU work, which a reader must not take for a launch.
constexpr std::string_view request_arrow = "served by";

constexpr std::string_view wait_category = "skein.wait";

struct OwnCategory {
  std::string_view what;
  std::string_view kind;
  std::string_view own;
};

std::optional<OwnCategory> parse_own_category(std::string_view category);

}  // namespace skein
