// Reads the JSON that Triton Inference Server writes in its trace mode "triton".
#pragma once

#include <memory>

#include "formats/input.hpp"
#include "model/stream.hpp"

namespace skein::triton {

bool recognises(const Input& input);
// Unlike the settings of a model, which may have the same first keys.
bool has_activities(const Input& input);
std::unique_ptr<Feed> open_feed(const Input& input);

}  // namespace skein::triton
