// The sites of the source's zones. Thread-safe.
#pragma once

#include <skein/abi.h>

#include <cstdint>
#include <string_view>

#include "capture/pytorch/lines.hpp"

namespace skein::pytorch {

// These are torch.profiler's, so a recording is analysed as its traces are.
enum class Category : uint8_t { cpu_op, user_annotation, python_function };

// What a zone is called, and where it comes from.
struct Label {
  Category category;
  std::string_view name;
  const Line* line = nullptr;
};

// A site with the label's name costs less for each zone, and is kept for good. So a name that may
// be new each time, such as "ProfilerStep#12", travels with its zone.
skein_id begin_zone(const Label& label, const skein_arg* args = nullptr);

// It has no name.
skein_site* site_at(Category category, const Line* line);

}  // namespace skein::pytorch
