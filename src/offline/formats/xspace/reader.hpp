// Reads XSpace, the profile of JAX and TensorFlow: one .xplane.pb, or the folder of a profile.
#pragma once

#include "formats/input.hpp"
#include "model/stream.hpp"

namespace skein::xspace {

bool recognises(const Input& input);
std::unique_ptr<Feed> open_feed(const Input& input);

}  // namespace skein::xspace
