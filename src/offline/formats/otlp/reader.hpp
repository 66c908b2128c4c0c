// Reads OpenTelemetry traces, as protobuf or JSON.
#pragma once

#include <memory>

#include "formats/input.hpp"
#include "model/stream.hpp"

namespace skein::otlp {

bool recognises(const Input& input);
std::unique_ptr<Feed> open_feed(const Input& input);

}  // namespace skein::otlp
