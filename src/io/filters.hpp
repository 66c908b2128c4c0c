// What is done to every source as it is read, whatever its format.
#pragma once

#include "model/stream.hpp"

namespace skein::io {

// Masks the secrets in command lines. Of a foreign source it also masks those in names and
// arguments, and keeps one value of a key that an event has twice.
std::unique_ptr<Source> sanitised(std::unique_ptr<Source> source, bool is_foreign);

std::unique_ptr<Source> with_findings(std::unique_ptr<Source> source, Findings findings);

}  // namespace skein::io
