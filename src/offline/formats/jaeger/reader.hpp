// Reads the JSON of Jaeger's UI and query API. Its spans then mean what those of OTLP do.
#pragma once

#include "formats/input.hpp"
#include "model/stream.hpp"

namespace skein::jaeger {

bool recognises(const Input& input);
std::unique_ptr<Feed> open_feed(const Input& input);

}  // namespace skein::jaeger
