// The spans that a recording has received. They are stored as spans, since what one means depends
// on others that come later, and become events whenever the trace is read.
#pragma once

#include "store/compression.hpp"
#include "store/feed.hpp"

namespace skein::otlp {

constexpr size_t largest_span_block = size_t{64} << 20;  // before it is compressed

// A block for a .skein file, from a TracesData in protobuf.
std::string span_block(std::string_view message, Nanos received, store::Compressor& compressor);

// Several threads may read the result at once.
std::unique_ptr<Feed> with_received_spans(std::unique_ptr<store::StoredFeed> recording);

}  // namespace skein::otlp
