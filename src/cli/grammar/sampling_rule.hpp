// The rules of `record --requests` and `ctl FILE requests`.
#pragma once

#include <string>

#include "live/activities.hpp"

namespace skein::cli {

// Any of model=NAME, rate=N, count=N, tensors, tensors=SIZE, off and default, with commas between.
// Throws an Error.
live::SamplingRule sampling_rule_of(const std::string& text);

}  // namespace skein::cli
