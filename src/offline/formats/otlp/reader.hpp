// Reads OpenTelemetry traces, as protobuf or JSON.
#pragma once

#include <memory>

#include "formats/otlp/span.hpp"
#include "model/stream.hpp"

namespace skein::otlp {

bool recognises(const Input& input);
std::unique_ptr<Feed> open_feed(const Input& input);
// For another format of spans.
std::unique_ptr<Feed> read_spans(const Input& input, decltype(Encoding::decode) decode);

}  // namespace skein::otlp
