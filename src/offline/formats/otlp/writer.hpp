// Writes requests as OpenTelemetry spans.
#pragma once

#include <memory>

#include "base/output.hpp"
#include "formats/options.hpp"
#include "model/stream.hpp"

namespace skein::otlp {

std::unique_ptr<Sink> make_protobuf_writer(std::unique_ptr<Output> output,
                                           const WriteOptions& options);
std::unique_ptr<Sink> make_json_writer(std::unique_ptr<Output> output, const WriteOptions& options);

}  // namespace skein::otlp
