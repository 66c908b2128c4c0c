// Keeps prompts, answers and secrets in spans out of a recording.
#pragma once

#include "base/arena.hpp"
#include "formats/otlp/span.hpp"

namespace skein::receiver {

// Its texts are those of the span, or in the arena.
otlp::Span without_content(const otlp::Span& span, Arena& arena);

// With its secrets masked, and cut to a length that suits a name or an attribute.
std::string_view harmless(std::string_view text, Arena& arena);

}  // namespace skein::receiver
