// Reads pprof's profiles of CPU time, memory and waits.
#pragma once

#include <memory>

#include "formats/input.hpp"
#include "model/stream.hpp"

namespace skein::pprof {

bool recognises(const Input& input);
std::unique_ptr<Feed> open_feed(const Input& input);

}  // namespace skein::pprof
